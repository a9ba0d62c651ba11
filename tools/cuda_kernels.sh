#!/usr/bin/env bash
# Compiles every CUDA file with nvcc, with warnings as errors.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/environment.sh tools/nvcc.yml .env-nvcc
PATH=$PWD/.env-nvcc/bin:$PATH
find src -name '*.cu' -print0 | xargs -0 -t -n 1 \
  nvcc -std=c++17 -arch=sm_90 --fmad=false -Werror all-warnings -I src -c -o /dev/null
