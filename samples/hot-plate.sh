#!/bin/sh
# Simulates an insulated plate with a heater, a cooler, and between them a wall with two gaps.
set -eu
gpuimg=${GPUIMG:-gpuimg}
plans=$(mktemp -d)
trap 'rm -r "$plans"' EXIT

# Draws a picture whose levels, from 0 to 100, are an expression of x and y.
draw() {
    awk "BEGIN {
        print \"P2 320 240 100\"
        for (y = 0; y < 240; y++)
            for (x = 0; x < 320; x++)
                print ($2)
    }" >"$plans/$1.pgm"
}

draw lukewarm 50
draw heater '100 * ((x - 60) ^ 2 + (y - 170) ^ 2 < 400)'
draw cooler '100 * ((x - 260) ^ 2 + (y - 70) ^ 2 < 400)'
draw wall 'x >= 154 && x < 166 && (y + 50) % 120 < 100 ? 1 : 100'

plate() {
    "$gpuimg" heat "$plans/lukewarm.pgm" --source "$plans/heater.pgm" --sink "$plans/cooler.pgm" \
        --source-scale 0.0004 --conductivity "$plans/wall.pgm" --colormap coolwarm --depth 8 "$@"
}

plate --time 4000 -o 1-warming.png
echo "Wrote 1-warming.png: the plate as heat reaches the wall (heat --time 4000)"

plate --steady -o 2-steady.png
echo "Wrote 2-steady.png: the state that it ends in (heat --steady)"
