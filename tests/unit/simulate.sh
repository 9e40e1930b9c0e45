#!/bin/sh
# Runs a suite's small tests under Oclgrind, which reports faults but does not fail on them.
set -eu

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Optimising and forced inlining both emit LLVM intrinsics that Oclgrind does not implement.
export OCLGRIND_BUILD_OPTIONS='-cl-opt-disable -Dalways_inline='

GPUIMG_DEVICE=auto GPUIMG_CACHE_DIR='' oclgrind --data-races --max-wgsize 64 --log "$log" "$1" 'small_*'
if [ -s "$log" ]; then
    head -n 60 "$log"
    exit 1
fi
