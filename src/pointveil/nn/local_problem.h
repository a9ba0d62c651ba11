#pragma once

#include <cstdint>

#include "pointveil/ops/arithmetic.h"

namespace pointveil::nn {

/// The inputs of `local_attention`, or their gradients.
struct LocalOperands {
  float *q, *k, *v, *tables;
};

/// A call of `local_attention` as the kernels of the CPU and the GPU see it.
struct LocalProblem {
  LocalOperands in;
  const int64_t* rows;
  const int16_t* bins;
  const float* kept;  ///< may be null
  float* weights;     ///< [queries, neighbours, heads]: the softmax, before dropout
  int64_t queries, neighbours, heads, width, table_rows;

  POINTVEIL_ANYWHERE int64_t third() const { return width / 3; }

  /// Where `table` (0, 1, 2 for q, k, v) holds the channels of `axis` for a pair, less the first
  /// such channel: adding a channel's number gives its element.
  POINTVEIL_ANYWHERE int64_t table_start(int64_t table, int64_t pair, int64_t axis) const {
    return ((table * 3 + axis) * table_rows + bins[pair * 3 + axis] - axis) * third();
  }
};

}  // namespace pointveil::nn
