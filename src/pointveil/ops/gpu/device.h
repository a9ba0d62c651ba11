#pragma once

#include <functional>
#include <optional>

#include "pointveil/core/tensor.h"
#include "pointveil/ops/gpu/cuda.h"

namespace pointveil::ops::gpu {

inline constexpr bool kHasCuda = POINTVEIL_CUDA != 0;

/// Returns the GPU for this local rank, or nothing if LibTorch sees no GPU.
std::optional<at::Device> device_for(int64_t local_rank);

/// Returns false for a CUDA device older than Ampere, which has no bf16 matrix multiplication.
bool supports_bf16(at::Device device);

/// Calls `launch` with the current stream of a CUDA device, and throws if it returns an error
/// message.
void on_stream(at::Device device, const std::function<const char*(void*)>& launch);

// These run a kernel's program on `device`. On the CPU its threads run one after the other, so that
// its arithmetic is tested on every machine.

template <typename Program>
void for_each_thread(at::Device device, int64_t threads, const Program& program) {
  if constexpr (kHasCuda) {
    if (device.is_cuda())
      return on_stream(device,
                       [&](void* stream) { return launch_threads(program, threads, stream); });
  }
  for (int64_t thread = 0; thread < threads; ++thread) program(thread);
}

template <typename Program>
void as_one_team(at::Device device, const Program& program) {
  if constexpr (kHasCuda) {
    if (device.is_cuda())
      return on_stream(device, [&](void* stream) { return launch_team(program, stream); });
  }
  program(0, 1, std::identity());
}

}  // namespace pointveil::ops::gpu
