#!/bin/sh
# Cleans up a folder of PNG files as a Slurm job array. Every task gets the whole list, and --shard
# takes its share. Submit it again after a failure or a time limit, and it does what is missing.
# Usage: sbatch [--gpus 1] slurm-array.sh INPUT-FOLDER OUTPUT-FOLDER
#
# The array may have any size, but must count from 1 without gaps.
#SBATCH --array 1-4
#SBATCH --cpus-per-task 2
#SBATCH --job-name gpuimg
set -eu
gpuimg=${GPUIMG:-gpuimg}
inputs=${1:?name a folder of PNG files}
outputs=${2:?name a folder for the results}

# All tasks must see the names in one order.
find "$inputs" -maxdepth 1 -name '*.png' -print0 | LC_ALL=C sort -z |
    "$gpuimg" tophat -r 20 + open -r 2 --files-from - -0 -o "$outputs/" --skip-existing \
        --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
        --report "gpuimg-$SLURM_ARRAY_TASK_ID.jsonl"
