#pragma once

#include "pointveil/core/context.h"
#include "pointveil/nn/cpu/bf16_product.h"

namespace pointveil::nn::cpu {

bool has_native_bf16();

/// a [M, K] times b [K, N], both float32 with a stride of 1 along one dimension: float32 [M, N].
/// `precision` is what the factors are rounded to. Within a parallel region it stays on its thread.
Tensor product(const Tensor& a, const Tensor& b, Precision precision,
               const Epilogue& epilogue = {});

/// Of all the products of this process, for benchmarks.
int64_t multiply_adds_so_far();

}  // namespace pointveil::nn::cpu
