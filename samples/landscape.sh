#!/bin/sh
# Draws the modulus of the gamma function as a landscape, and writes it as a solid to print.
set -eu
gpuimg=${GPUIMG:-gpuimg}

gamma() {
    "$gpuimg" domaincolor 'gamma(z)' --landscape --domain -4.5:4,-2.5:2.5 --ceiling 6 "$@"
}

gamma --axes --size 840x560 --resolution 1020 -o landscape-gamma.png
echo "Wrote landscape-gamma.png: the poles at 0 and the negative integers, coloured by phase"

gamma -o landscape-gamma.stl
echo "Wrote landscape-gamma.stl: the same, as a closed mesh"
