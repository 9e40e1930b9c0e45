#!/bin/sh
# Takes a picture of bright objects through three steps, and writes each into the current folder.
# Usage: clean-up.sh [PICTURE]
set -eu
gpuimg=${GPUIMG:-gpuimg}
picture=${1:-$(dirname "$0")/cells.png}

"$gpuimg" tophat -r 20 --range 0:140 "$picture" -o 1-even.png
echo "Wrote 1-even.png: the uneven lighting taken away (tophat -r 20)"

"$gpuimg" open -r 2 1-even.png | "$gpuimg" close -r 4 -o 2-solid.png
echo "Wrote 2-solid.png: specks removed and holes filled (open -r 2, close -r 4)"

"$gpuimg" gradient 2-solid.png -o 3-outlines.png
echo "Wrote 3-outlines.png: the objects' edges (gradient)"
