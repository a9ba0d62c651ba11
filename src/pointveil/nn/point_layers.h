#pragma once

#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// The mini-PointNet patch embedding, which turns each patch of points into one token: a per-point
/// MLP, max pooling, a second MLP over [pooled feature, point's feature], and max pooling again.
class MiniPointNet : public Module {
 public:
  /// `widths` are the first MLP's hidden and output widths, and the second's hidden width.
  MiniPointNet(std::span<const int64_t, 3> widths, int64_t outputs);
  /// Embeds `patches` [G, k, 3] as tokens [G, outputs].
  Tensor operator()(const Tensor& patches) const;

 private:
  PointMlp& local_;
  PointMlp& fused_;
};

/// PointNet++'s set abstraction, after sampling and grouping: a per-point MLP, then max pooling
/// over each group.
class SetAbstraction : public NormedMlp {
 public:
  using NormedMlp::NormedMlp;
  /// Pools `groups` [G, k, inputs] to [G, the last width].
  Tensor operator()(const Tensor& groups) const;
};

/// Token merging, which downsamples fine tokens to coarse ones: it gathers each group, applies an
/// MLP and max-pools.
class Merge : public PointMlp {
 public:
  Merge(int64_t inputs, int64_t outputs) : PointMlp(inputs, outputs, outputs) {}
  /// tokens [T, inputs] and groups (int64 [G, k], rows of tokens) give [G, outputs].
  Tensor operator()(const Tensor& tokens, const Tensor& groups) const;
};

/// Fuses a skip connection with upsampled tokens: concatenation, a projection, then one residual
/// block.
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
