#!/bin/sh
# Cleans up a folder of PNG files with GNU parallel, on every device at once. Each job is a batch
# of many files, so that it opens its device only once. Running it again does what is missing.
# To use other machines that share the folders, add --sshlogin to parallel's options.
# Usage: parallel.sh INPUT-FOLDER OUTPUT-FOLDER
set -eu
gpuimg=${GPUIMG:-gpuimg}
inputs=${1:?name a folder of PNG files}
outputs=${2:?name a folder for the results}

# The GPUs if there are any, else the CPU. Job slot N takes the Nth of them.
indices() {
    "$gpuimg" devices --json | grep '"unusable": null' | sed -n "s/^{\"index\": \([0-9]*\),.*$1.*/\1/p"
}
devices=$(indices '"kind": "gpu"')
devices=${devices:-$(indices '"auto": true')}
count=$(echo "$devices" | wc -l)

export gpuimg outputs devices
# shellcheck disable=SC2016 # the shell of each job expands these
find "$inputs" -maxdepth 1 -name '*.png' -print0 |
    PARALLEL_SHELL=/bin/sh parallel --null --jobs "$count" --max-args 500 -m \
        '"$gpuimg" tophat -r 20 + open -r 2 --device "$(echo "$devices" | sed -n {%}p)"' \
        '--skip-existing -o "$outputs/" --' {}
