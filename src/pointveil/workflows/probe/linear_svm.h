#pragma once

#include <span>

#include "pointveil/core/monitor.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// Rows of features, float32 [N, D], with their classes, int64 [N].
struct Examples {
  Tensor features;
  Tensor classes;

  Examples select(const Tensor& rows) const {
    return {features.index_select(0, rows), classes.index_select(0, rows)};
  }
};

/// A linear C-SVC: hinge loss, an unpenalised bias, and one-against-one voting.
struct LinearSvm {
  double c = 1;
  bool standardise = true;  ///< by the mean and deviation of the training features

  /// Fits `train`, and gives the class of each row of `queries`: int64 [Q].
  Tensor classify(const Examples& train, const Tensor& queries) const;

  /// The rows of `train` that a stratified five-fold cross-validation gets right.
  int64_t cross_validate(const Examples& train, int64_t seed) const;

  /// The `c` that does best in that cross-validation.
  static double best_c(const Examples& train, int64_t seed, Monitor& monitor);
};

}  // namespace pointveil
