#include "pointveil/tasks/semantic_segmentation/point_probe.h"

#include <torch/optim/lbfgs.h>

namespace pointveil {

void PointProbe::fit(const Tensor& features, const Tensor& labels, const Tensor& weights,
                     int64_t classes, double c) {
  const torch::AutoGradMode with_gradients(true);
  mean_ = features.mean(0);
  const Tensor deviation = features.std(0, /*unbiased=*/false);
  deviation_ = at::where(deviation > 1e-6, deviation, 1);
  weight_ = at::zeros({features.size(1), classes}).requires_grad_();
  bias_ = at::zeros({classes}).requires_grad_();

  const Tensor standardised = (features - mean_) / deviation_;
  torch::optim::LBFGS solver(
      {weight_, bias_},
      torch::optim::LBFGSOptions().max_iter(200).history_size(20).line_search_fn("strong_wolfe"));
  solver.step([&] {
    solver.zero_grad();
    const Tensor nll = at::cross_entropy_loss(at::addmm(bias_, standardised, weight_), labels, {},
                                              at::Reduction::None);
    Tensor loss = ((nll * weights).sum() + weight_.square().sum() / (2 * c)) / labels.size(0);
    loss.backward();
    return loss;
  });
}

Tensor PointProbe::logits(const Tensor& features) const {
  return at::addmm(bias_.detach(), (features - mean_) / deviation_, weight_.detach());
}

Tensor PointProbe::point_logits(const PointCloud& cloud, const Tensor& rows) const {
  return encoder().query_points(
      cloud, rows, [&](const Tensor& features, const Tensor&) { return logits(features.cpu()); });
}

}  // namespace pointveil
