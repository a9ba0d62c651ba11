#pragma once

#include <functional>
#include <vector>

#include "pointveil/nn/module.h"

namespace pointveil {

/// AdamW (ε 1e-8) over a module's trainable parameters. Unless `decay_all`, biases, norm
/// weights and learned tokens do not decay.
class AdamW {
 public:
  /// `share_of(path)` is the share of the rate that a parameter moves at.
  AdamW(const nn::Module& model, double weight_decay, bool decay_all = false,
        const std::function<double(const std::string&)>& share_of = {});

  /// One for each trainable parameter: zeros where the last backward passes did not reach it.
  std::vector<Tensor> gradients() const;
  void clear_gradients() const;
  void update(double rate, double beta1 = 0.9, double beta2 = 0.999);

  /// The moments and the count of updates. They share memory with the optimiser.
  NamedTensors state() const;

 private:
  struct Group {
    double weight_decay;
    double learning_rate_scale;
    std::vector<std::string> names;
    std::vector<Tensor> parameters, first_moments, second_moments;
  };

  std::vector<Group> groups_;
  Tensor updates_ = at::zeros({}, at::kLong);
};

}  // namespace pointveil
