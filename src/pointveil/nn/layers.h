#pragma once

#include <functional>

#include "pointveil/nn/functional.h"
#include "pointveil/nn/module.h"

// Children are named as in PyTorch's Sequential, by their place ("0", "1", "3"), so that a saved
// model loads into its PyTorch twin unchanged.

namespace pointveil::nn {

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

/// Batch norm and the activation after it. See `batch_norm`.
class BatchNorm : public Module {
 public:
  BatchNorm(int64_t width, Activation activation, NormRates rates = {});
  Tensor operator()(const Tensor& x, const Tensor& multiplicity = {}) const;

  /// Moves the running statistics of every batch norm in `model` back towards their initial values,
  /// by `share` of the way.
  static void relax(Module& model, double share);

  /// Sets the running statistics of every batch norm in `model` to their average over `passes`
  /// calls of `run_pass(i)`, each of which runs the model once. It ends in evaluation mode.
  static void calibrate(Module& model, int64_t passes,
                        const std::function<void(int64_t)>& run_pass);

 private:
  NormState state_;
  Activation activation_;
  double usual_momentum_;
};

/// Linear, GELU or ReLU, dropout, linear. `Init::kWide` is for the first layer alone.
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

/// For each of `widths`: linear without a bias, batch norm, ReLU.
class NormedMlp : public Module {
 public:
  NormedMlp(int64_t inputs, const std::vector<int64_t>& widths);
  Tensor operator()(const Tensor& x) const;

 private:
  std::vector<std::pair<Linear*, BatchNorm*>> layers_;
};

/// A classifier: for each of `hidden`, linear, batch norm and ReLU, with dropout after the first
/// `dropped` of them; then a linear layer.
class MlpHead : public Module {
 public:
  MlpHead(int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs, double dropout,
          size_t dropped);

  /// With `shared` [G, S], the rows of x fall into G equal runs, and each has its row of `shared`
  /// joined on. That part of the first product is then done once for a run.
  Tensor operator()(Tensor x, const Tensor& shared = {}) const;

 private:
  std::vector<Linear*> linears_;
  std::vector<BatchNorm*> norms_;
  double dropout_;
  size_t dropped_;
};

/// Linear, batch norm, ReLU, linear. The parts are public because its users pool the result, and
/// save most of the work by rearranging them.
class PointMlp : public Module {
 public:
  PointMlp(int64_t inputs, int64_t hidden, int64_t outputs);

  Linear& in;
  BatchNorm& norm_relu;
  Linear& out;
};

}  // namespace pointveil::nn
