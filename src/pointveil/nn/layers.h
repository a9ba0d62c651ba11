#pragma once

#include <functional>

#include "pointveil/nn/functional.h"
#include "pointveil/nn/module.h"

// Children are named by their index, as in PyTorch's Sequential ("0", "1", "3"), so that saved
// weights load into the PyTorch reference model unchanged.

namespace pointveil::nn {

/// How a linear layer's parameters are initialised.
enum class Init : uint8_t {
  kNormal,  ///< weights N(0, 0.02²), biases 0
  kXavier,  ///< weights Xavier uniform, biases 0
  kFanIn,   ///< both U(±1/√inputs), as PyTorch's default
  kWide,    ///< for coordinates in a unit sphere: weights N(0, 3² / inputs), biases U(±1.5)
};

class Linear : public Module {
 public:
  Linear(int64_t inputs, int64_t outputs, Init init = Init::kNormal, bool with_bias = true);
  Tensor operator()(const Tensor& x) const { return linear(x, weight, bias); }

  Tensor weight;  ///< [outputs, inputs]
  Tensor bias;    ///< [outputs], or undefined

 private:
  void reset_parameters(Random& random) override;
  Init init_;
};

class LayerNorm : public Module {
 public:
  explicit LayerNorm(int64_t width);
  Tensor operator()(const Tensor& x) const;

 private:
  Tensor weight_, bias_;
};

/// Batch norm, fused with the activation after it. See `batch_norm`.
class BatchNorm : public Module {
 public:
  BatchNorm(int64_t width, Activation activation, NormOptions options = {});
  Tensor operator()(const Tensor& x, const Tensor& multiplicity = {}) const;

  /// Interpolates the running statistics of every batch norm in `model` towards their initial
  /// values (mean 0, variance 1). A `fraction` of 0 changes nothing, and 1 resets them.
  static void decay_statistics(Module& model, double fraction);

  /// Recalibrates batch norm (precise BN): sets the running statistics of every batch norm in
  /// `model` to their average over `passes` calls of `run_pass(i)`, each of which runs the model
  /// once. The model is left in evaluation mode.
  static void calibrate(Module& model, int64_t passes,
                        const std::function<void(int64_t)>& run_pass);

 private:
  NormState state_;
  Activation activation_;
  double training_momentum_;
};

/// A two-layer MLP: linear, GELU or ReLU, dropout, linear. `Init::kWide` applies only to the first
/// layer.
class Mlp : public Module {
 public:
  Mlp(int64_t inputs, int64_t hidden, int64_t outputs, Init init,
      Activation activation = Activation::kGelu, double dropout = 0);
  Tensor operator()(const Tensor& x) const;

 private:
  Activation activation_;
  double dropout_;
  Linear& in_;
  Linear& out_;
};

/// A shared (per-point) MLP. For each of `widths` it has a linear layer without a bias, batch norm
/// and ReLU.
class NormedMlp : public Module {
 public:
  NormedMlp(int64_t inputs, const std::vector<int64_t>& widths);
  Tensor operator()(const Tensor& x) const;

 private:
  std::vector<std::pair<Linear*, BatchNorm*>> layers_;
};

/// A classification head. For each of `hidden` it has a linear layer, batch norm and ReLU, and the
/// first `dropout_layers` of these also have dropout. A final linear layer gives the logits.
class MlpHead : public Module {
 public:
  MlpHead(int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs, double dropout,
          size_t dropout_layers);

  /// If `shared` [G, S] is given, the rows of x form G equal groups, and each row is concatenated
  /// with its group's row of `shared`. That part of the first linear layer is computed once for
  /// each group.
  Tensor operator()(Tensor x, const Tensor& shared = {}) const;

 private:
  std::vector<Linear*> linears_;
  std::vector<BatchNorm*> norms_;
  double dropout_;
  size_t dropout_layers_;
};

/// A per-point MLP: linear, batch norm, ReLU, linear. The layers are public because callers pool
/// the result, and save most of the work by reordering them.
class PointMlp : public Module {
 public:
  PointMlp(int64_t inputs, int64_t hidden, int64_t outputs);

  Linear& in;
  BatchNorm& norm_relu;
  Linear& out;
};

}  // namespace pointveil::nn
