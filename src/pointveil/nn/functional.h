#pragma once

#include <cstdint>

#include "pointveil/core/tensor.h"

// The differentiable operations that layers are made of. Each has a plain ATen reference
// implementation, for any device and floating type, and most have a fused CPU kernel under cpu/.
// Matrix multiplications follow `context().precision` (mixed precision); results are float32 either
// way.

namespace pointveil::nn {

/// Returns x [..., I] times weight [O, I] transposed, plus bias: [..., O].
///
/// `bias` is undefined, or [O], or [G, O]. In the last case the rows of x form G equal consecutive
/// groups, and each group has its own bias.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// Returns the exact (erf) GELU of `linear`. `bias` is [O].
Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// Applies `linear` to x [G, k, I], then max-pools over k: [G, O]. `bias` is [O]. Among tied rows,
/// the first gets the gradient.
Tensor linear_max(const Tensor& x, const Tensor& weight, const Tensor& bias);

/// Max-pools groups of rows: x [R, C] and `groups` (int64 [G, k], rows of x) give [G, C].
Tensor group_max(const Tensor& x, const Tensor& groups);

/// Multi-head self-attention. The channels of qkv [B, n, 3C] are ordered (q/k/v, head, channel).
/// Queries are the tokens from `first_query` on; keys and values are all tokens. It returns
/// [B, n - first_query, C].
Tensor attention(const Tensor& qkv, int64_t heads, int64_t first_query = 0);

/// Multi-head attention of q [B, n, C] to k and v [B, m, C], with dropout on the attention weights.
/// It returns [B, n, C].
Tensor cross_attention(const Tensor& q, const Tensor& k, const Tensor& v, int64_t heads,
                       double dropout_rate = 0);

enum class Activation : uint8_t { kNone, kRelu, kGelu };

inline constexpr double kNormEpsilon = 1e-5;

/// The hyperparameters of a batch norm, as PyTorch defines them.
struct NormOptions {
  double epsilon = kNormEpsilon;
  double momentum = 0.1;
};

/// The parameters and running statistics of a batch norm, each [C].
struct NormState {
  Tensor weight, bias, running_mean, running_var;
  NormOptions options;
};

/// Applies batch norm over the rows of x [..., C], then the activation.
///
/// In training, the statistics are taken over the rows of all ranks, as in SyncBatchNorm, and
/// update the running statistics in `state`. `multiplicity`, if defined, is [rows]: each row then
/// counts as that many copies of itself.
Tensor batch_norm(const Tensor& x, const NormState& state, bool training, Activation activation,
                  const Tensor& multiplicity = {});

/// Stochastic depth (DropPath): zeroes each sample of the residual `branch` [B, ...] with
/// probability `rate`, and scales the others up to keep the mean. Its random stream is
/// `context().dropout`.
Tensor drop_path(const Tensor& branch, double rate);

/// Returns a scaled dropout mask of this shape: 0 with probability `rate`, and otherwise 1 / (1 -
/// rate). It is undefined if nothing is dropped. Its random stream is `context().dropout`.
Tensor dropout_scale(at::IntArrayRef shape, double rate, const at::TensorOptions& options);

inline Tensor dropout(const Tensor& x, double rate) {
  const Tensor mask = dropout_scale(x.sizes(), rate, x.options());
  return mask.defined() ? x * mask : x;
}

}  // namespace pointveil::nn
