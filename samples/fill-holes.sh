#!/bin/sh
# Scratches cells.png, and repairs it by letting heat flow into the scratches until it settles.
set -eu
gpuimg=${GPUIMG:-gpuimg}
picture=$(dirname "$0")/cells.png

awk 'BEGIN {
    print "P2 320 240 1"
    for (y = 0; y < 240; y++)
        for (x = 0; x < 320; x++)
            print ((y + 12 * sin(x / 25) + 20) % 47 >= 3 && (x + y / 3) % 71 >= 4)
}' | "$gpuimg" convert -o 1-intact.png
echo "Wrote 1-intact.png: a mask, black where the scratches go"

"$gpuimg" heat --fixed 1-intact.png --sink "$picture" --source-scale 1000 "$picture" -o 2-scratched.png
echo "Wrote 2-scratched.png: all that is not fixed, cooled to black"

"$gpuimg" heat --fixed 1-intact.png --steady 2-scratched.png -o 3-filled.png
echo "Wrote 3-filled.png: the scratches filled from their rims (heat --fixed --steady)"
