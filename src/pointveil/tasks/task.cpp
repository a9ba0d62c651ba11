#include "pointveil/tasks/task.h"

#include <torch/utils.h>

#include "pointveil/core/error.h"

namespace pointveil {

Tensor Task::point_logits(const PointCloud& /*cloud*/, const Tensor& /*rows*/) const {
  throw UsageError("this model does not label points");
}

std::vector<Picture> Task::explain(const PointCloud& /*cloud*/, Random& /*random*/) {
  throw UsageError("this model reconstructs nothing: give a run that was pre-trained by masking");
}

LossCounts Task::counts(const Batch& batch) {
  const torch::NoGradGuard no_grad;
  LossCounts all;
  for (const auto& [name, loss] : losses(batch)) all[name] = loss.count;
  return all;
}

}  // namespace pointveil
