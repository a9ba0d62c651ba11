#include "pointveil/train/adamw.h"

#include <torch/utils.h>

#include "pointveil/train/muon.h"

namespace pointveil {
namespace {

Tensor gradient_of(const Tensor& parameter) {
  if (!parameter.grad().defined()) parameter.mutable_grad() = at::zeros_like(parameter);
  return parameter.grad();
}

}  // namespace

AdamW::AdamW(const nn::Module& model, double weight_decay, bool decay_all,
             const std::function<double(const std::string&)>& learning_rate_scale,
             bool leaves_kernels) {
  for (const auto& parameter : model.named_parameters()) {
    if (!parameter->requires_grad()) continue;
    if (leaves_kernels && Muon::suits(parameter.key(), *parameter)) {
      kernels_.push_back(*parameter);
      continue;
    }
    const double decay = decay_all || parameter->dim() > 1 ? weight_decay : 0;
    const double scale = learning_rate_scale ? learning_rate_scale(parameter.key()) : 1;
    const auto match = std::ranges::find_if(groups_, [&](const Group& other) {
      return other.weight_decay == decay && other.learning_rate_scale == scale;
    });
    Group& group = match != groups_.end() ? *match : groups_.emplace_back(decay, scale);
    group.names.push_back(parameter.key());
    group.parameters.push_back(*parameter);
    group.first_moments.push_back(at::zeros_like(*parameter));
    group.second_moments.push_back(at::zeros_like(*parameter));
  }
}

std::vector<Tensor> AdamW::gradients() const {
  std::vector<Tensor> all;
  for (const Group& group : groups_) {
    std::ranges::transform(group.parameters, std::back_inserter(all), gradient_of);
  }
  std::ranges::transform(kernels_, std::back_inserter(all), gradient_of);
  return all;
}

void AdamW::clear_gradients() const {
  // As with set_to_none in PyTorch, autograd then stores the next gradient instead of adding it.
  for (const Group& group : groups_) {
    for (const Tensor& parameter : group.parameters) parameter.mutable_grad().reset();
  }
  for (const Tensor& kernel : kernels_) kernel.mutable_grad().reset();
}

void AdamW::update(double learning_rate, double beta1, double beta2, double epsilon) {
  const torch::NoGradGuard no_grad;
  const Tensor count = updates_.add_(1).to(groups_.at(0).parameters[0].options());
  for (const Group& group : groups_) {
    std::vector<Tensor> gradients;
    std::ranges::transform(group.parameters, std::back_inserter(gradients), gradient_of);
    at::_fused_adamw_(group.parameters, gradients, group.first_moments, group.second_moments, {},
                      std::vector(gradients.size(), count),
                      learning_rate * group.learning_rate_scale, beta1, beta2, group.weight_decay,
                      epsilon, /*amsgrad=*/false,
                      /*maximize=*/false);
  }
}

NamedTensors AdamW::state() const {
  NamedTensors all{{"updates", updates_}};
  for (const Group& group : groups_) {
    for (size_t i = 0; i < group.names.size(); ++i) {
      all["first_moment." + group.names[i]] = group.first_moments[i];
      all["second_moment." + group.names[i]] = group.second_moments[i];
    }
  }
  return all;
}

}  // namespace pointveil
