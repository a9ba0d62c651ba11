#pragma once

#include <cstdint>

#include "pointveil/ops/arithmetic.h"

namespace pointveil::nn {

/// The inputs of `local_attention`, or their gradients.
struct LocalOperands {
  float *q, *k, *v, *tables;
};

/// The arguments of `local_attention` as raw pointers, for the CPU and GPU kernels.
struct LocalProblem {
  LocalOperands in;
  const int64_t* rows;
  const int16_t* bins;
  const float* dropout_mask;  ///< may be null
  float* weights;             ///< [queries, neighbours, heads]: the softmax, before dropout
  int64_t queries, neighbours, heads, width, table_rows;

  POINTVEIL_ANYWHERE int64_t axis_width() const { return width / 3; }

  /// Returns an offset into the tables: adding the number of a channel of `axis` gives that
  /// channel's element for `pair`. `table` is 0, 1 or 2 for q, k or v.
  POINTVEIL_ANYWHERE int64_t table_start(int64_t table, int64_t pair, int64_t axis) const {
    return ((table * 3 + axis) * table_rows + bins[pair * 3 + axis] - axis) * axis_width();
  }
};

}  // namespace pointveil::nn
