#!/bin/sh
# Makes a sweep, a zoom, a turntable and a simulation into APNG films, which a browser plays.
set -eu
gpuimg=${GPUIMG:-gpuimg}

"$gpuimg" domaincolor '(z^3 - e^(it)) / (z^2 - e^(-it)/4)' --domain -1.6:1.6 --size 240x240 \
    --samples 3 --sweep t=0:2pi --loop --frames 24 --fps 12 -o film-1-sweep.apng
echo "Wrote film-1-sweep.apng: three zeros and two poles that circle in opposite directions"

# The function repeats itself at each factor of e^(pi/2), so this zoom loops too.
"$gpuimg" domaincolor 'wp(2i log(z)/pi, i)/9' --domain '-e^-k:e^-k' --size 240x240 \
    --samples 3 --sweep k=0:pi/2 --loop --frames 24 --fps 12 -o film-2-zoom.apng
echo "Wrote film-2-zoom.apng: rings of zeros and poles, approached without end"

"$gpuimg" domaincolor '1/(z^5 - 1)' --landscape --domain -1.5:1.5 --ceiling 3 --size 320x240 \
    --frames 24 --fps 12 -o film-3-turntable.apng
echo "Wrote film-3-turntable.apng: the landscape of five poles, from all sides"

"$gpuimg" heat "$(dirname "$0")/cells.png" --time 72 --frames 24 --colormap inferno --colorbar \
    --fps 12 -o film-4-heat.apng
echo "Wrote film-4-heat.apng: the cells of cells.png, taken as hot spots that spread"
