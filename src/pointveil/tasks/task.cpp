#include "pointveil/tasks/task.h"

#include <torch/utils.h>

namespace pointveil {

LossCounts Task::counts(const Batch& batch) {
  const torch::NoGradGuard no_grad;
  LossCounts found;
  for (const auto& [name, loss] : losses(batch)) found[name] = loss.count;
  return found;
}

}  // namespace pointveil
