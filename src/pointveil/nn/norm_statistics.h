#pragma once

#include "pointveil/nn/functional.h"

namespace pointveil::nn {

/// What a batch norm normalises by, each [C].
struct Statistics {
  Tensor mean;
  Tensor variance;  ///< biased
  Tensor count;

  /// From this rank's `moments`, float64 [3, C]: the count, the sum and the sum of squares.
  /// Sums them over the ranks, differentiably, and moves the running statistics of `state`.
  static Statistics of_batch(const Tensor& moments, const NormState& state);
};

}  // namespace pointveil::nn
