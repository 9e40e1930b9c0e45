#!/bin/sh
# Counts and measures the bright objects of a picture, and draws what it has counted.
# Usage: count.sh [PICTURE]
set -eu
gpuimg=${GPUIMG:-gpuimg}
picture=${1:-$(dirname "$0")/cells.png}

"$gpuimg" median -r 2 + tophat -r 20 + threshold + fill + \
    label --split --min-size 50 --overlay cells-counted.png + measure --csv "$picture" -o cells.csv
echo "Wrote cells-counted.png: the outline of each object"
echo "Wrote cells.csv: the size, shape and brightness of $(($(wc -l <cells.csv) - 1)) objects"
