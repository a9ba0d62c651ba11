#pragma once

#include <cstdint>
#include <functional>

#include "pointveil/nn/cpu/matrix.h"

namespace pointveil::nn::cpu {

/// What happens to a product before it leaves the cache.
struct Epilogue {
  /// Null, or rows as wide as the product's. Each is added to a run of `run` of its rows.
  const float* bias = nullptr;
  int64_t run = INT64_MAX;

  /// If set, it is called once on each finished block, with the block's first row and column.
  std::function<void(Matrix block, int64_t row, int64_t column)> finish;
};

/// The part of a product that one thread computes.
struct Share {
  int64_t first_row, end_row, first_column, end_column;
};

/// A share of out = a b on the calling thread, with AVX-512's bf16 instructions. The factors have a
/// stride of 1 along either dimension, and are rounded to bf16 as they are packed. Sums are fp32.
void multiply_bf16(Matrix a, Matrix b, Matrix out, const Share& share, const Epilogue& epilogue);

}  // namespace pointveil::nn::cpu
