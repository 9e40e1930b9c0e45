#!/bin/sh
# Draws five kinds of figure that papers need, from volumes that fields.py computes.
# Usage: figures.sh [PIXELS], the height of each; 360 suits a screen, and 1200 a printed column.
set -eu
gpuimg=${GPUIMG:-gpuimg}
here=$(dirname "$0")
side=${1:-360}
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT
"$here/fields.py" "$data"

# Takes a name, a description, and a command with its options.
draw() {
    file=figure-$1.png
    description=$2
    shift 2
    "$gpuimg" "$@" -o "$file"
    echo "Wrote $file: $description"
}

# One level, one view, one width and one centre make the pictures comparable.
"$gpuimg" isosurface "$data/orbitals.cube" --orbital 1,2,3,4,5,6 --level 0.06 \
    --view 0,62 --width 12 --center 0,0,0 --size "$((side * 3 / 5))x$((side / 2))" -f ppm |
    "$here/panel.py" 3 | draw 1-orbitals "benzene's six pi orbitals at one scale" convert

draw 2-potential "formamide's density at 0.002, coloured by its potential in hartrees" \
    isosurface "$data/density.cube" --level 0.002 --color-by "$data/esp.cube" \
    --colormap esp --color-range=-0.06:0.06 --colorbar --opacity 0.65 --view=-90,70 --size "${side}x$side"

# The surface of an NCI plot encloses the low values of the reduced density gradient.
draw 3-nci 'non-covalent interactions, coloured by sign(lambda2) times the density' \
    isosurface "$data/gradient.cube" --level 0.4 --inside below --opacity 1 --atom-scale 0.8 \
    --color-by "$data/signed-density.cube" --colormap nci --color-range=-0.04:0.04 --colorbar \
    --view=-70,22 --size "${side}x$side"

draw 4-crystal 'the density of hexagonal boron nitride in twelve cells' \
    isosurface "$data/crystal.cube" --level 0.12 --cell --repeat 4x3x1 --cap --color gold \
    --opacity 0.6 --view=-110,20 --size "$((side * 4 / 3))x$side"

draw 5-map 'a cryo-EM map, low-pass filtered, at 3 sigma, coloured by radius in angstroms' \
    blur --sigma 0.8 "$data/map.mrc" + isosurface --level 3sigma --color-by "$data/radius.mrc" \
    --color-range 10:45 --colorbar --view 0,90 --size "${side}x$side"
