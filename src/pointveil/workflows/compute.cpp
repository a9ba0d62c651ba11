#include "pointveil/workflows/compute.h"

#include <ATen/Parallel.h>

#include "pointveil/core/error.h"
#include "pointveil/core/threads.h"
#include "pointveil/nn/precision.h"
#include "pointveil/ops/instructions.h"

namespace pointveil {
namespace {

constexpr int64_t kMostThreads = 1024;

Context context_for(const Compute& compute) {
  Context chosen = context();
  chosen.precision = compute.resolved().precision == "bf16" ? Precision::kBf16 : Precision::kFp32;
  return chosen;
}

}  // namespace

Compute Compute::resolved() const {
  if (device == "cuda") throw UsageError("this build runs on the CPU only: use --device cpu");
  if (device != "auto" && device != "cpu") {
    throw UsageError("the device must be auto, cpu or cuda, but is '{}'", device);
  }
  if (precision != "auto" && precision != "fp32" && precision != "bf16") {
    throw UsageError("the precision must be auto, fp32 or bf16, but is '{}'", precision);
  }
  if (threads < 0 || threads > kMostThreads) {
    throw UsageError("the thread count must be from 1 to {}, but is {}", kMostThreads, threads);
  }
  const int64_t available = default_threads();
  const char* fastest = nn::fastest_precision() == Precision::kBf16 ? "bf16" : "fp32";
  return {threads > 0 ? threads : available, "cpu", precision == "auto" ? fastest : precision};
}

Compute Compute::continuing(const Json& recorded, Monitor& monitor) const {
  const int64_t earlier_threads = recorded.at("threads");
  const std::string earlier_precision = recorded.at("precision");
  Compute chosen = resolved();
  // A run that moves to a much smaller machine, or one without bf16, would otherwise crawl.
  if (threads == 0 && earlier_threads <= 2 * chosen.threads) chosen.threads = earlier_threads;
  if (precision == "auto" && earlier_precision == "fp32") chosen.precision = earlier_precision;
  if (chosen.to_json() != recorded) {
    monitor.note(fmt::format(
        "The run began on {} threads in {}, and goes on with {} in {}: rounding will differ.",
        earlier_threads, earlier_precision, chosen.threads, chosen.precision));
  }
  return chosen;
}

ComputeScope::ComputeScope(const Compute& compute)
    : outer_threads_(at::get_num_threads()), context_(context_for(compute)) {
  if constexpr (kHasCpuKernels) {
    static std::once_flag once;
    std::call_once(once, ops::heed_instruction_limit);
  }
  at::set_num_threads(static_cast<int>(compute.resolved().threads));
}

ComputeScope::~ComputeScope() { at::set_num_threads(outer_threads_); }

}  // namespace pointveil
