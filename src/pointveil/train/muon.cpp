#include "pointveil/train/muon.h"

#include <torch/utils.h>

namespace pointveil {

Tensor orthogonalise(const Tensor& matrix) {
  constexpr int kIterations = 4;
  constexpr double kLinear = 3.4445;
  constexpr double kCubic = -4.775;
  constexpr double kQuintic = 2.0315;
  // An iteration multiplies X by a polynomial in its Gram matrix. Iterating on that small matrix
  // leaves only two multiplications with X itself.
  const Tensor x = matrix / matrix.norm().clamp_min(1e-20);
  Tensor gram = x.t().mm(x);
  const Tensor bound = gram.norm().clamp_min(1e-20);  // on the largest eigenvalue
  gram = gram / bound;
  const Tensor identity = at::eye(gram.size(0), gram.options());
  Tensor product = identity / bound.sqrt();
  for (int i = 0; i < kIterations; ++i) {
    const Tensor factor = at::addmm(kLinear * identity + kCubic * gram, gram, gram, 1, kQuintic);
    product = product.mm(factor);
    if (i + 1 < kIterations) gram = factor.mm(gram).mm(factor);
  }
  return x.mm(product);
}

bool Muon::suits(const std::string& path, const Tensor& parameter) {
  return parameter.requires_grad() && parameter.dim() == 3 && path.ends_with("weight");
}

Muon::Muon(const nn::Module& model, double weight_decay,
           const std::function<double(const std::string&)>& learning_rate_scale)
    : weight_decay_(weight_decay) {
  for (const auto& parameter : model.named_parameters()) {
    if (!suits(parameter.key(), *parameter)) continue;
    kernels_.push_back({parameter.key(), *parameter, at::zeros_like(*parameter),
                        learning_rate_scale(parameter.key())});
  }
}

void Muon::update(double learning_rate) const {
  constexpr double kMomentum = 0.9;
  constexpr double kUpdateRms = 0.3;
  const torch::NoGradGuard no_grad;
  for (const Kernel& kernel : kernels_) {
    const Tensor& gradient = kernel.weight.grad();
    kernel.momentum.lerp_(gradient, 1 - kMomentum);
    const Tensor direction = orthogonalise(gradient.lerp(kernel.momentum, kMomentum).flatten(0, 1));
    const double rate = learning_rate * kernel.learning_rate_scale;
    const auto longer_side = static_cast<double>(std::max(direction.size(0), direction.size(1)));
    kernel.weight.mul_(1 - rate * weight_decay_)
        .add_(direction.view_as(kernel.weight), -rate * kUpdateRms * std::sqrt(longer_side));
  }
}

NamedTensors Muon::state() const {
  NamedTensors all;
  for (const Kernel& kernel : kernels_) all["momentum." + kernel.path] = kernel.momentum;
  return all;
}

}  // namespace pointveil
