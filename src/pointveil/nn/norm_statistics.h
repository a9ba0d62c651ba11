#pragma once

#include "pointveil/nn/functional.h"

namespace pointveil::nn {

/// The statistics that a batch norm normalises with, each [C].
struct Statistics {
  Tensor mean;
  Tensor variance;  ///< biased
  Tensor count;

  /// Computes them from this rank's `moments`, float64 [3, C]: the count, the sum and the sum of
  /// squares. It all-reduces the moments, differentiably, and updates the running statistics of
  /// `state`.
  static Statistics of_batch(const Tensor& moments, const NormState& state);
};

}  // namespace pointveil::nn
