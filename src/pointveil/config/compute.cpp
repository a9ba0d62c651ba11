#include "pointveil/config/compute.h"

#include <ATen/Parallel.h>

#include "pointveil/core/error.h"
#include "pointveil/core/threads.h"
#include "pointveil/nn/precision.h"
#include "pointveil/ops/gpu/device.h"
#include "pointveil/ops/instructions.h"

namespace pointveil {
namespace {

constexpr int64_t kMaxThreads = 1024;

std::optional<at::Device> gpu_of_this_rank() {
  return ops::gpu::device_for(context().local_rank.number);
}

/// Setting the thread count is slow, and affects other threads.
void use_threads(int64_t count) {
  if (count != at::get_num_threads()) at::set_num_threads(static_cast<int>(count));
}

std::string described(const ComputeRecord& compute) {
  return fmt::format(
      "{}{}{} threads in {}",
      compute.ranks > 1 ? fmt::format("{} processes, each with ", compute.ranks) : "",
      compute.device == "cuda" ? "a GPU and " : "", compute.threads, compute.precision);
}

Context context_for(const Compute& resolved) {
  Context chosen = context();
  chosen.precision = resolved.precision == "bf16" ? Precision::kBf16 : Precision::kFp32;
  chosen.device = resolved.device == "cuda" ? gpu_of_this_rank().value() : at::Device(at::kCPU);
  // The CUDA kernels are opt-in until they have passed their tests on a real GPU.
  chosen.gpu_kernels = !chosen.device.is_cpu() && std::getenv("POINTVEIL_CUDA_KERNELS") != nullptr;
  return chosen;
}

}  // namespace

Compute Compute::resolved() const {
  if (device != "auto" && device != "cpu" && device != "cuda") {
    throw UsageError("the device must be auto, cpu or cuda, but is '{}'", device);
  }
  if (precision != "auto" && precision != "fp32" && precision != "bf16") {
    throw UsageError("the precision must be auto, fp32 or bf16, but is '{}'", precision);
  }
  if (threads < 0 || threads > kMaxThreads) {
    throw UsageError("the thread count must be from 1 to {}, but is {}", kMaxThreads, threads);
  }
  const std::optional<at::Device> gpu = device == "cpu" ? std::nullopt : gpu_of_this_rank();
  if (device == "cuda" && !gpu) {
    throw UsageError(
        "{}",
        ops::gpu::kHasCuda
            ? "no GPU was found: check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu"
            : "this build runs on the CPU only: use --device cpu, or build with make CUDA=1");
  }
  const int64_t available =
      context().local_rank.cores > 0 ? context().local_rank.cores : default_threads();
  const bool has_bf16 =
      gpu ? ops::gpu::supports_bf16(*gpu) : nn::fastest_precision() == Precision::kBf16;
  return {threads > 0 ? threads : available, gpu ? "cuda" : "cpu",
          precision != "auto" ? precision
          : has_bf16          ? "bf16"
                              : "fp32"};
}

Compute ComputeRecord::continued_with(const Compute& wanted, Monitor& monitor) const {
  ComputeRecord chosen{wanted.resolved()};
  const bool same_device = device == chosen.device;
  // A run that moves to a much smaller machine, or one without bf16, would otherwise crawl.
  if (wanted.threads == 0 && same_device && ranks == chosen.ranks && threads <= 2 * chosen.threads)
    chosen.threads = threads;
  if (wanted.precision == "auto" && same_device && precision == "fp32") chosen.precision = "fp32";
  if (described(chosen) != described(*this)) {
    monitor.note(fmt::format("The run began on {}, and goes on with {}: rounding will differ.",
                             described(*this), described(chosen)));
  }
  return chosen;
}

ComputeScope::ComputeScope(const Compute& compute)
    : outer_threads_(at::get_num_threads()), context_(context_for(compute.resolved())) {
  if (c10::get_default_dtype_as_scalartype() != at::kFloat)
    throw UsageError("torch's default dtype must be float32");
  if constexpr (kHasCpuKernels) {
    static std::once_flag once;
    std::call_once(once, ops::apply_cpu_capability_limit);
  }
  use_threads(compute.resolved().threads);
}

ComputeScope::~ComputeScope() { use_threads(outer_threads_); }

}  // namespace pointveil
