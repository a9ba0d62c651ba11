#pragma once

#include "pointveil/core/context.h"

namespace pointveil::nn::cpu {

bool has_native_bf16();

/// `matrix` as an input of `multiply`.
inline Tensor operand(const Tensor& matrix, Precision precision) {
  return precision == Precision::kBf16 ? matrix.to(at::kBFloat16) : matrix;
}

/// Adds a [M, K] times b [K, N] to `out`, contiguous float32 [M, N]; or overwrites it.
/// The operands are both float32 or both bf16, and each has a stride of 1 along one dimension.
void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate = false);

inline Tensor product(const Tensor& a, const Tensor& b) {
  Tensor out = at::empty({a.size(0), b.size(1)}, at::kFloat);
  multiply(a, b, out);
  return out;
}

}  // namespace pointveil::nn::cpu
