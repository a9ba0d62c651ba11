#!/usr/bin/env bash
# Builds and tests the layers from core to train on a GPU machine without conda. That machine needs
# only pip's torch, nvcc, CMake and Ninja.
#   bare_gpu.sh pack   on a machine with .env: copies the other dependencies into build-bare/prefix
#   bare_gpu.sh test   on the GPU machine, with that folder: builds, tests and measures
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build-bare/prefix

case ${1:-} in
  pack)
    mkdir -p "$prefix"
    cd .env
    cp -a --parents include/{fmt,nlohmann,gtest,gmock} lib/cmake/{fmt,GTest} \
      share/cmake/nlohmann_json lib/lib{fmt,gtest*,gmock*}.so* lib/libstdc++.so.6* "$prefix"
    ;;
  test)
    torch=$(python3 -c 'import torch; print(torch.utils.cmake_prefix_path)')
    cmake -G Ninja -B build-bare -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$prefix;$torch" \
      -DCMAKE_CXX_STANDARD_LIBRARIES="$prefix/lib/libstdc++.so.6" -DPOINTVEIL_CUDA=ON \
      -DPOINTVEIL_PROGRAM=OFF -DPOINTVEIL_CPU_KERNELS=OFF -DPOINTVEIL_MPI=OFF "${@:2}"
    cmake --build build-bare
    ctest --test-dir build-bare --verbose
    build-bare/pointveil_bench_step 256
    ;;
  *)
    echo "usage: $0 pack|test [CMake's options]" >&2
    exit 2
    ;;
esac
