#pragma once

#include <cstdint>
#include <functional>

#include "pointveil/nn/cpu/matrix.h"

namespace pointveil::nn::cpu {

/// Work that is fused into a GEMM, and done on each block of the output while it is in the cache.
struct Epilogue {
  /// Null, or bias rows as wide as the output. Each is added to `rows_per_bias` consecutive rows.
  const float* bias = nullptr;
  int64_t rows_per_bias = INT64_MAX;

  /// If set, it is called once on each finished block, with the block's first row and column.
  std::function<void(Matrix block, int64_t row, int64_t column)> finish;
};

/// The range of a GEMM's output that one thread computes.
struct OutputRange {
  int64_t first_row, end_row, first_column, end_column;
};

/// Computes `range` of out = a b on the calling thread, with AVX-512's bf16 instructions. a and b
/// have a stride of 1 along either dimension, and are rounded to bf16 as they are packed.
/// Accumulation is in fp32.
void bf16_gemm(Matrix a, Matrix b, Matrix out, const OutputRange& range, const Epilogue& epilogue);

}  // namespace pointveil::nn::cpu
