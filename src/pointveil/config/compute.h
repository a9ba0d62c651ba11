#pragma once

#include <c10/core/InferenceMode.h>

#include <cstdint>
#include <string>

#include "pointveil/core/context.h"
#include "pointveil/core/json.h"
#include "pointveil/core/monitor.h"

namespace pointveil {

/// The hardware that a job uses. None of it changes a result by more than rounding.
struct Compute {
  int64_t threads = 0;             ///< 0 for all the cores that the process may use
  std::string device = "auto";     ///< "auto", "cpu" or "cuda"
  std::string precision = "auto";  ///< "auto", "fp32", or "bf16" for mixed precision

  /// Returns this with every "auto" decided for this machine.
  Compute resolved() const;
};

/// How a run was computed.
struct ComputeRecord : Compute {
  int64_t ranks = context().collective->size();

  /// Decides every "auto" of `wanted` as this run did, so that rounding stays the same. It notes
  /// where that is not possible, or not what was asked for.
  Compute continued_with(const Compute& wanted, Monitor& monitor) const;
  Json to_json() const {
    return {{"threads", threads}, {"precision", precision}, {"device", device}, {"ranks", ranks}};
  }
};

/// Runs the calling thread's ops as `compute` says, until the end of the scope.
class ComputeScope {
 public:
  explicit ComputeScope(const Compute& compute);
  ~ComputeScope();
  ComputeScope(const ComputeScope&) = delete;
  ComputeScope& operator=(const ComputeScope&) = delete;

 private:
  int outer_threads_;
  ContextScope context_;
  // A caller that uses torch itself may be within no_grad, inference_mode or autocast.
  c10::InferenceMode with_gradients_{false};
  c10::impl::ExcludeDispatchKeyGuard without_autocast_{c10::autocast_dispatch_keyset};
};

}  // namespace pointveil
