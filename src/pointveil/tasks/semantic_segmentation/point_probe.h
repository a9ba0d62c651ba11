#pragma once

#include "pointveil/tasks/task.h"

namespace pointveil {

/// A linear probe on the point features of a frozen encoder. L-BFGS fits it, not the training loop.
class PointProbe : public Task {
 public:
  using Task::Task;

  /// Fits multinomial logistic regression on standardised `features` [N, query_width], with an L2
  /// penalty of 1 / (2 c) added to the summed loss. `labels` are int64 [N], and `weights` [N]
  /// average 1.
  void fit(const Tensor& features, const Tensor& labels, const Tensor& weights, int64_t classes,
           double c);

  Tensor logits(const Tensor& features) const;
  Tensor point_logits(const PointCloud& cloud, const Tensor& rows) const override;

  void prepare(Sample& sample, Random& random) const override { encoder().prepare(sample, random); }
  Losses losses(const Batch& /*batch*/) override { return {}; }

 private:
  Tensor mean_, deviation_, weight_, bias_;
};

}  // namespace pointveil
