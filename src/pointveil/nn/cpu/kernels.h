#pragma once

#include "pointveil/nn/functional.h"
#include "pointveil/nn/kernel_map.h"

// The fused CPU kernels of the nn functions, which have checked the arguments. Inputs are
// contiguous float32 on the CPU; x is [R, C] unless a comment says otherwise.

namespace pointveil::nn::cpu {

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias);
Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias);
/// x is [G, k, I].
Tensor linear_max(const Tensor& x, const Tensor& weight);
Tensor group_max(const Tensor& x, const Tensor& groups);
/// x is [..., C].
Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias);
Tensor batch_norm(const Tensor& x, const NormState& state, bool training, Activation activation,
                  const Tensor& multiplicity);

Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map);

/// The kernel keeps the n x n attention weights. Longer sequences go to ATen, which does not.
inline constexpr int64_t kMaxAttentionTokens = 256;
Tensor attention(const Tensor& qkv, int64_t heads, int64_t first_query);

}  // namespace pointveil::nn::cpu
