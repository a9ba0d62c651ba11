#pragma once

#include <cuda_runtime.h>

#include "pointveil/ops/gpu/cuda.h"

namespace pointveil::ops::gpu {

constexpr int kBlock = 128;
constexpr int kWarp = 32;
constexpr int kTeam = kWarp * kWarp;

inline const char* launch_failure() {
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

template <typename Program>
__global__ void run_threads(Program program, int64_t threads) {
  const int64_t thread = int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (thread < threads) program(thread);
}

/// A block-wide maximum: a reduction within each warp, and then across the warps.
struct GreatestInTeam {
  __device__ static uint64_t in_warp(uint64_t bid) {
    for (int apart = kWarp / 2; apart > 0; apart /= 2) {
      const uint64_t other = __shfl_xor_sync(0xFFFFFFFF, bid, apart);
      bid = other > bid ? other : bid;
    }
    return bid;
  }

  __device__ uint64_t operator()(uint64_t bid) const {
    __shared__ uint64_t of_warps[kWarp];
    bid = in_warp(bid);
    __syncthreads();  // every thread has read the values of the previous call
    if (threadIdx.x % kWarp == 0) of_warps[threadIdx.x / kWarp] = bid;
    __syncthreads();
    return in_warp(of_warps[threadIdx.x % kWarp]);
  }
};

template <typename Program>
__global__ void __launch_bounds__(kTeam) run_team(Program program) {
  program(threadIdx.x, kTeam, GreatestInTeam());
}

template <typename Program>
const char* launch_threads(const Program& program, int64_t threads, void* stream) {
  const auto blocks = static_cast<unsigned>((threads + kBlock - 1) / kBlock);
  run_threads<<<blocks, kBlock, 0, static_cast<cudaStream_t>(stream)>>>(program, threads);
  return launch_failure();
}

template <typename Program>
const char* launch_team(const Program& program, void* stream) {
  run_team<<<1, kTeam, 0, static_cast<cudaStream_t>(stream)>>>(program);
  return launch_failure();
}

}  // namespace pointveil::ops::gpu
