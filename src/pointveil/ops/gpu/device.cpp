#include "pointveil/ops/gpu/device.h"

#include <ATen/DeviceAccelerator.h>

#if POINTVEIL_CUDA
#include <c10/cuda/CUDAGuard.h>
#endif

#include "pointveil/core/error.h"

namespace pointveil::ops::gpu {

std::optional<at::Device> device_for(int64_t local_rank) {
  const int64_t count = at::accelerator::deviceCount();
  if (count == 0) return std::nullopt;
  return at::Device(at::getAccelerator().value(),
                    static_cast<c10::DeviceIndex>(local_rank % count));
}

#if POINTVEIL_CUDA

bool supports_bf16(at::Device device) {
  constexpr int kAmpere = 8;
  int major_version = kAmpere;
  if (device.is_cuda())
    C10_CUDA_CHECK(
        cudaDeviceGetAttribute(&major_version, cudaDevAttrComputeCapabilityMajor, device.index()));
  return major_version >= kAmpere;
}

void on_stream(at::Device device, const std::function<const char*(void*)>& launch) {
  const c10::cuda::CUDAGuard guard(device);
  if (const char* failure = launch(c10::cuda::getCurrentCUDAStream().stream()))
    throw Error("the GPU failed: {}", failure);
}

#else

bool supports_bf16(at::Device /*device*/) { return true; }

#endif

}  // namespace pointveil::ops::gpu
