#!/bin/sh
# Measures the pupil in each frame of a film, and plots its diameter over time.
# Usage: pupillometry.sh [VIDEO FPS]. A video needs ffmpeg. Without one, draw_eye.py draws a film,
# which needs NumPy and SciPy.
set -eu
gpuimg=${GPUIMG:-gpuimg}

if [ $# -gt 0 ]; then
    ffmpeg -v error -i "$1" -f image2pipe -c:v pgm -
else
    "${PYTHON:-python3}" "$(dirname "$0")/draw_eye.py" 3 40
fi | "$gpuimg" pupil --fps "${2:-30}" -o pupil.csv
echo "Wrote pupil.csv: $(grep -c ',open,' pupil.csv) of $(($(wc -l <pupil.csv) - 1)) frames are open"

# Open frames are joined by a line, partial ones are dots, and a blink is a gap.
LC_ALL=C awk -F, '
    NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
    {
        end = time[NR] = $column["time"]
        state[NR] = $column["state"]
        size[NR] = $column["diameter"] + 0
        if (size[NR] > top) top = size[NR]
    }
    END {
        top = 10 * int(top / 10 + 1)
        print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"800\" height=\"320\" font-size=\"14\">"
        print "<rect width=\"800\" height=\"320\" fill=\"white\"/>"
        print "<path d=\"M50 30V280H780\" fill=\"none\" stroke=\"black\"/>"
        print "<text x=\"50\" y=\"20\">diameter in pixels</text><g text-anchor=\"end\">"
        printf "<text x=\"45\" y=\"35\">%d</text><text x=\"45\" y=\"285\">0</text>\n", top
        printf "<text x=\"780\" y=\"300\">%.2f s</text></g>\n", end
        for (i = 2; i <= NR; i++) {
            x = 50 + 730 * time[i] / (end > 0 ? end : 1)
            y = 280 - 250 * size[i] / top
            if (state[i] == "partial")
                printf "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2\" fill=\"magenta\"/>\n", x, y
            if (state[i] == "open" && state[i - 1] == "open")
                printf "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"green\"/>\n", last_x, last_y, x, y
            last_x = x
            last_y = y
        }
        print "</svg>"
    }' pupil.csv >pupil.svg
echo "Wrote pupil.svg: the diameter over time"
