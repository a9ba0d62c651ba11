#pragma once

#include <cstdint>

#include "pointveil/core/tensor.h"

// The differentiable operations that layers are made of. Each has a plain ATen reference, here
// for any device and floating type, and a fused CPU kernel under cpu/. Matrix products follow
// `context().precision`; results are float32 either way.

namespace pointveil::nn {

/// x [..., I] times weight [O, I] transposed, plus bias: [..., O].
///
/// `bias` is undefined, or [O], or [G, O]. In the last case the rows of x fall into G equal runs,
/// each with a bias of its own.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// GELU, in its exact form, of `linear`. `bias` is [O].
Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// `linear` on x [G, k, I], then the maximum over k: [G, O]. `bias` is [O].
/// Among equal rows, the first takes the gradient.
Tensor linear_max(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// The maximum over each group of rows: x [R, C] and groups (int64 [G, k]) give [G, C].
Tensor group_max(const Tensor& x, const Tensor& groups);

/// Multi-head self-attention. The channels of qkv [B, n, 3C] are ordered (q/k/v, head, channel).
/// Only the tokens from `first_query` on ask, and all answer: [B, n - first_query, C].
Tensor attention(const Tensor& qkv, int64_t heads, int64_t first_query = 0);

/// Multi-head attention of q [B, n, C] to k and v [B, m, C], with dropout on weights: [B, n, C].
Tensor cross_attention(const Tensor& q, const Tensor& k, const Tensor& v, int64_t heads,
                       double dropout_rate = 0);

enum class Activation : uint8_t { kNone, kRelu, kGelu };

inline constexpr double kNormEpsilon = 1e-5;

struct NormRates {
  double epsilon = kNormEpsilon;
  double momentum = 0.1;
};

/// What a batch norm learns and remembers, each [C].
struct NormState {
  Tensor weight, bias, running_mean, running_var;
  NormRates rates;
};

/// Batch norm over the rows of x [..., C], then the activation.
///
/// In training, the statistics are those of the rows of all ranks, and update `state`.
/// `multiplicity`, if defined, is [rows]: each row then counts as so many copies of itself.
Tensor batch_norm(const Tensor& x, const NormState& state, bool training, Activation activation,
                  const Tensor& multiplicity = {});

/// Zeroes each sample of `branch` [B, ...] with probability `rate`, and scales the others up to
/// keep the mean. It draws from `context().dropout`.
Tensor drop_path(const Tensor& branch, double rate);

/// What dropout multiplies a tensor of this shape by: 0 with probability `rate`, and otherwise
/// 1 / (1 - rate). Undefined if nothing is dropped. It draws from `context().dropout`.
Tensor dropout_scale(at::IntArrayRef shape, double rate, const at::TensorOptions& options);

inline Tensor dropout(const Tensor& x, double rate) {
  const Tensor kept = dropout_scale(x.sizes(), rate, x.options());
  return kept.defined() ? x * kept : x;
}

}  // namespace pointveil::nn
