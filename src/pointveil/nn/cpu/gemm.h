#pragma once

#include "pointveil/core/context.h"
#include "pointveil/nn/cpu/bf16_gemm.h"

namespace pointveil::nn::cpu {

/// Returns whether the CPU has AVX-512's bf16 instructions.
bool has_native_bf16();

/// Matrix multiplication (GEMM) of a [M, K] and b [K, N], both float32 with a stride of 1 along one
/// dimension: float32 [M, N]. The operands are rounded to `precision`. Inside a parallel region it
/// runs on the calling thread.
Tensor gemm(const Tensor& a, const Tensor& b, Precision precision, const Epilogue& epilogue = {});

/// Returns the multiply-adds of all calls of `gemm` in this process, for benchmarks.
int64_t multiply_adds_so_far();

}  // namespace pointveil::nn::cpu
