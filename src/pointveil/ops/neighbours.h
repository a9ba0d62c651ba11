#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

struct Neighbours {
  Tensor rows;               ///< int64 [Q, k]
  Tensor squared_distances;  ///< float32 [Q, k]
};

/// The k points of `xyz` (float32 [N, 3]) nearest to each of `queries` (float32 [Q, 3]).
///
/// Nearest first; ties go to the lowest row. With k > N, the N neighbours repeat in order.
/// The search is exhaustive, so it takes time in proportion to Q x N. No gradient flows through.
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);

/// How to carry features from one set of positions to another.
struct Interpolation {
  Tensor rows;     ///< int64 [Q, k]
  Tensor weights;  ///< float32 [Q, k], each row summing to 1

  /// Weighs the 3 sources nearest to each query, or all if there are fewer, by inverse squared
  /// distance.
  static Interpolation between(const Tensor& sources, const Tensor& queries);

  /// [sources, C] to [Q, C].
  Tensor apply(const Tensor& features) const;
};

}  // namespace pointveil::ops
