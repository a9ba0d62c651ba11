#pragma once

#include <functional>

#include "pointveil/tasks/task.h"
#include "pointveil/train/options.h"

namespace pointveil {

/// Throws a `UsageError` with the cause if pre-training could learn nothing: the learning rate is
/// 0, or nearly all samples have trivial targets or a loss of 0. `sample(n)` returns the n-th of
/// some random batches of one sample. The task must have weights, and is left in evaluation mode.
void require_learning_signal(Task& task, const TrainOptions& options,
                             const std::function<Batch(int64_t)>& sample);

}  // namespace pointveil
