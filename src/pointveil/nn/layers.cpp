#include "pointveil/nn/layers.h"

#include <torch/utils.h>

#include <cmath>

#include "pointveil/core/context.h"
#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/recompute.h"

namespace pointveil::nn {

Linear::Linear(int64_t inputs, int64_t outputs, Init init, bool with_bias)
    : weight(register_parameter("weight", at::zeros({outputs, inputs}))),
      bias(with_bias ? register_parameter("bias", at::zeros({outputs})) : Tensor()),
      init_(init) {}

void Linear::reset_parameters(Random& random) {
  const at::Generator generator = random.generator();
  const auto outputs = static_cast<double>(weight.size(0));
  const auto inputs = static_cast<double>(weight.size(1));
  const auto uniform = [&](Tensor& values, double bound) {
    if (values.defined()) values.uniform_(-bound, bound, generator);
  };
  switch (init_) {
    case Init::kNormal:
      weight.normal_(0, 0.02, generator);
      break;
    case Init::kXavier:
      uniform(weight, std::sqrt(6 / (inputs + outputs)));
      break;
    case Init::kFanIn:
      uniform(weight, 1 / std::sqrt(inputs));
      uniform(bias, 1 / std::sqrt(inputs));
      break;
    case Init::kWide:
      weight.normal_(0, 3 / std::sqrt(inputs), generator);
      uniform(bias, 1.5);
      break;
  }
}

LayerNorm::LayerNorm(int64_t width)
    : weight_(register_parameter("weight", at::ones({width}))),
      bias_(register_parameter("bias", at::zeros({width}))) {}

Tensor LayerNorm::operator()(const Tensor& x) const {
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x) && x.size(-1) == weight_.size(0))
      return cpu::layer_norm(x.contiguous(), weight_, bias_);
  }
  return at::layer_norm(x, weight_.sizes(), weight_, bias_, kNormEpsilon);
}

BatchNorm::BatchNorm(int64_t width, Activation activation, NormOptions options)
    : state_{.weight = register_parameter("weight", at::ones({width})),
             .bias = register_parameter("bias", at::zeros({width})),
             .running_mean = register_buffer("running_mean", at::zeros({width})),
             .running_var = register_buffer("running_var", at::ones({width})),
             .options = options},
      activation_(activation),
      training_momentum_(options.momentum) {}

Tensor BatchNorm::operator()(const Tensor& x, const Tensor& multiplicity) const {
  return batch_norm(x, state_, is_training(), activation_, multiplicity);
}

void BatchNorm::calibrate(Module& model, int64_t passes,
                          const std::function<void(int64_t)>& run_pass) {
  const auto set_momentum = [&](std::optional<double> momentum) {
    for (const auto& module : model.modules(/*include_self=*/false)) {
      if (auto* norm = module->as<BatchNorm>()) {
        norm->state_.options.momentum = momentum.value_or(norm->training_momentum_);
      }
    }
  };
  const torch::NoGradGuard no_grad;
  model.train();
  for (int64_t pass = 0; pass < passes; ++pass) {
    set_momentum(1 / static_cast<double>(pass + 1));
    run_pass(pass);
  }
  set_momentum(std::nullopt);
  model.eval();
}

void BatchNorm::decay_statistics(Module& model, double fraction) {
  for (const auto& module : model.modules(/*include_self=*/false)) {
    if (auto* norm = module->as<BatchNorm>()) {
      norm->state_.running_mean.mul_(1 - fraction);
      norm->state_.running_var.mul_(1 - fraction).add_(fraction);
    }
  }
}

Mlp::Mlp(int64_t inputs, int64_t hidden, int64_t outputs, Init init, Activation activation,
         double dropout)
    : activation_(activation),
      dropout_(dropout),
      in_(add<Linear>("0", inputs, hidden, init)),
      out_(add<Linear>("2", hidden, outputs, init == Init::kWide ? Init::kNormal : init)) {}

Tensor Mlp::operator()(const Tensor& x) const {
  const Tensor hidden =
      activation_ == Activation::kGelu ? linear_gelu(x, in_.weight, in_.bias) : at::relu(in_(x));
  return out_(dropout(hidden, is_training() ? dropout_ : 0));
}

NormedMlp::NormedMlp(int64_t inputs, const std::vector<int64_t>& widths) {
  for (const int64_t width : widths) {
    const size_t index = 3 * layers_.size();
    auto& linear =
        add<Linear>(std::to_string(index), inputs, width, Init::kFanIn, /*with_bias=*/false);
    layers_.emplace_back(&linear,
                         &add<BatchNorm>(std::to_string(index + 1), width, Activation::kRelu));
    inputs = width;
  }
}

Tensor NormedMlp::operator()(const Tensor& x) const {
  return recomputable(x, [this](Tensor y) {
    for (const auto& [linear, norm_relu] : layers_) y = (*norm_relu)((*linear)(y));
    return y;
  });
}

MlpHead::MlpHead(int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs,
                 double dropout, size_t dropout_layers)
    : dropout_(dropout), dropout_layers_(dropout_layers) {
  for (const int64_t width : hidden) {
    linears_.push_back(
        &add<Linear>("linear." + std::to_string(norms_.size()), inputs, width, Init::kFanIn));
    norms_.push_back(
        &add<BatchNorm>("norm." + std::to_string(norms_.size()), width, Activation::kRelu));
    inputs = width;
  }
  linears_.push_back(&add<Linear>("out", inputs, outputs, Init::kFanIn));
}

Tensor MlpHead::operator()(Tensor x, const Tensor& shared) const {
  const Linear& first = *linears_.front();
  const int64_t point_width = x.size(1);
  x = shared.defined() ? linear(x, first.weight.slice(1, 0, point_width),
                                linear(shared, first.weight.slice(1, point_width), first.bias))
                       : first(x);
  for (size_t i = 0; i < norms_.size(); ++i) {
    x = (*linears_[i + 1])(
        dropout((*norms_[i])(x), is_training() && i < dropout_layers_ ? dropout_ : 0));
  }
  return x;
}

PointMlp::PointMlp(int64_t inputs, int64_t hidden, int64_t outputs)
    : in(add<Linear>("0", inputs, hidden)),
      norm_relu(add<BatchNorm>("1", hidden, Activation::kRelu)),
      out(add<Linear>("3", hidden, outputs)) {}

}  // namespace pointveil::nn
