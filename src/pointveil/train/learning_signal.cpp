#include "pointveil/train/learning_signal.h"

#include <torch/utils.h>

#include "pointveil/core/error.h"
#include "pointveil/tasks/pretrain/pretext_task.h"

namespace pointveil {
namespace {

/// Returns why the batch gives no learning signal, or an empty string if it gives one.
std::string why_no_signal(Task& task, const Batch& batch) {
  if (const auto* pretext = dynamic_cast<const PretextTask*>(&task)) {
    if (std::string cause = pretext->why_trivial(batch); !cause.empty()) return cause;
  }
  for (const auto& [name, loss] : task.losses(batch)) {
    if (loss.weight != 0 && loss.sum.item<double>() != 0) return {};
  }
  return "every loss is 0. Check that the data has what the task predicts, and the task's settings";
}

}  // namespace

void require_learning_signal(Task& task, const TrainOptions& options,
                             const std::function<Batch(int64_t)>& sample) {
  constexpr int64_t kMaxSamples = 32;
  constexpr int64_t kMinUsefulSamples = 2;
  if (options.rate == 0)
    throw UsageError("there is nothing to learn at a learning rate of 0: raise train.rate");
  const torch::NoGradGuard no_grad;
  task.eval();
  std::string cause;
  int64_t useful = 0;
  for (int64_t n = 0; n < kMaxSamples; ++n) {
    if (std::string reason = why_no_signal(task, sample(n)); !reason.empty()) {
      cause = std::move(reason);
    } else if (++useful == kMinUsefulSamples) {
      return;
    }
  }
  throw UsageError("there is nothing to learn: in {} of {} samples, {}", kMaxSamples - useful,
                   kMaxSamples, cause);
}

}  // namespace pointveil
