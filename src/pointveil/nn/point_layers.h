#pragma once

#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// Turns each patch of points into one token: a per-point MLP, the patch's maximum, a second MLP
/// over [maximum, point's feature], and the maximum again.
class MiniPointNet : public Module {
 public:
  /// `widths`: the first MLP's hidden and output widths, and the second's hidden width.
  MiniPointNet(std::span<const int64_t, 3> widths, int64_t outputs);
  /// [G, k, 3] to [G, outputs].
  Tensor operator()(const Tensor& patches) const;

 private:
  PointMlp& local_;
  PointMlp& fused_;
};

/// PointNet++'s set abstraction, after its grouping: a per-point MLP, and each group's maximum.
class SetAbstraction : public NormedMlp {
 public:
  using NormedMlp::NormedMlp;
  /// [G, k, inputs] to [G, the last width].
  Tensor operator()(const Tensor& groups) const;
};

/// Goes from fine tokens to coarse ones: gathers each group, applies an MLP, takes the maximum.
class Merge : public PointMlp {
 public:
  Merge(int64_t inputs, int64_t outputs) : PointMlp(inputs, outputs, outputs) {}
  /// tokens [T, inputs] and groups (int64 [G, k], rows of tokens) give [G, outputs].
  Tensor operator()(const Tensor& tokens, const Tensor& groups) const;
};

/// Joins a skip connection with up-sampled tokens: a projection, then one residual unit.
class Fuse : public Module {
 public:
  Fuse(int64_t skip_width, int64_t coarse_width);
  /// skip [T, skip_width] and upsampled [T, coarse_width] give [T, skip_width].
  Tensor operator()(const Tensor& skip, const Tensor& upsampled) const;

 private:
  Linear& project_;
  BatchNorm& project_norm_gelu_;
  Linear& in_;
  BatchNorm& in_norm_gelu_;
  Linear& out_;
  BatchNorm& out_norm_;
};

}  // namespace pointveil::nn
