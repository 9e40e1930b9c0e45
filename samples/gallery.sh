#!/bin/sh
# Draws the complex functions of the README. The first three are figure 3 of Ghanem's paper.
set -eu
gpuimg=${GPUIMG:-gpuimg}

# Takes a name, a description, an expression, and any further options.
draw() {
    file=gallery-$1.png
    description=$2
    shift 2
    "$gpuimg" domaincolor --size 280x280 --samples 4 "$@" -o "$file"
    echo "Wrote $file: $description, $1"
}

draw 1-rational 'three zeros and a triple pole' '(z-2)^2(z+1-2i)(z+2+2i)/z^3' --axes --key
draw 2-sine 'zeros along the real axis' 'sin z' --domain -4:4 --scheme tiles
draw 3-logarithm 'a zero at 1, and a branch cut' 'log z' --axes
draw 4-zeta 'zeros on the critical line' 'zeta(z)' --domain -24:14,-6:32 --axes
draw 5-essential 'an essential singularity' 'e^(1/z)' --domain -0.4:0.4
draw 6-series 'poles that crowd onto a circle' 'sum(k=1..12, z^k/(1-z^k))' --domain -1.3:1.3
