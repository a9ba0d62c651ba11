#pragma once

#include <functional>
#include <vector>

#include "pointveil/nn/module.h"

namespace pointveil {

/// The AdamW optimiser (ε = 1e-8) over a module's trainable parameters. Unless `decay_all` is set,
/// weight decay skips one-dimensional parameters: biases, norm weights and learned tokens.
class AdamW {
 public:
  static constexpr double kEpsilon = 1e-8;

  /// `learning_rate_scale(path)`, if given, multiplies the learning rate of the parameter at
  /// `path`. With `leaves_kernels`, it does not update the parameters that `Muon` trains.
  AdamW(const nn::Module& model, double weight_decay, bool decay_all = false,
        const std::function<double(const std::string&)>& learning_rate_scale = {},
        bool leaves_kernels = false);

  /// Returns the gradient of each trainable parameter, with zeros where no backward pass reached
  /// it.
  std::vector<Tensor> gradients() const;
  void clear_gradients() const;
  /// Takes one optimiser step.
  void update(double learning_rate, double beta1 = 0.9, double beta2 = 0.999,
              double epsilon = kEpsilon);

  /// Returns the moments and the number of updates. They share memory with the optimiser.
  NamedTensors state() const;

 private:
  struct Group {
    double weight_decay;
    double learning_rate_scale;
    std::vector<std::string> names;
    std::vector<Tensor> parameters, first_moments, second_moments;
  };

  std::vector<Group> groups_;
  std::vector<Tensor> kernels_;  ///< those that it leaves to Muon
  Tensor updates_ = at::zeros({}, at::kLong);
};

}  // namespace pointveil
