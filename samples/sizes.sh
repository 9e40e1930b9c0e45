#!/bin/sh
# Measures the sizes of bright objects without finding them, as sieves measure gravel: prints how
# much of their brightness is left after opening by larger and larger disks.
# Usage: sizes.sh [PICTURE]
set -eu
gpuimg=${GPUIMG:-gpuimg}
picture=${1:-$(dirname "$0")/cells.png}

objects=$(mktemp)
trap 'rm -f "$objects"' EXIT
"$gpuimg" tophat -r 20 "$picture" | "$gpuimg" close -r 4 -f pnm -o "$objects"

for radius in 0 4 8 12 16; do
    "$gpuimg" open -r "$radius" "$objects"
done | "$gpuimg" stats | sed 's/.*"l1": \([^,]*\),.*/\1/' |
    awk 'NR == 1 { all = $1 } { printf "radius %2d: %3.0f%%\n", 4 * (NR - 1), 100 * $1 / all }'
