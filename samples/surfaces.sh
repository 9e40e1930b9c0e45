#!/bin/sh
# Draws the surfaces of the README: figures 4 and 9 of Ghanem's paper, and an orbital of benzene.
set -eu
gpuimg=${GPUIMG:-gpuimg}
orbitals=$(dirname "$0")/orbitals.py

# Takes a name, a description, and a command with its options.
draw() {
    file=surface-$1.png
    description=$2
    shift 2
    "$gpuimg" "$@" --size 280x280 -o "$file"
    echo "Wrote $file: $description"
}

draw 1-harmonic 'Y(3,1)' harmonics 'Y(3,1)'
draw 2-real-part 'its real part' harmonics 'Y(3,1)' --part real --view 70,20
draw 3-combination 'a sum of three harmonics' harmonics 'Y(1,0)/2 + i Y(5,3) + (1+i)/2 Y(7,-3)'

"$orbitals" hydrogen 4 2 2 imag |
    draw 4-4dxy "hydrogen's 4d(xy)" isosurface --no-atoms --view 20,50
"$orbitals" hydrogen 4 2 0 |
    draw 5-4dz2 "hydrogen's 4d(3z^2-r^2)" isosurface --no-atoms --opacity 0.75 --view 30,15
"$orbitals" benzene |
    draw 6-benzene "benzene's highest occupied orbital" isosurface
