#pragma once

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
  bool standardise = true;  ///< to the training features' zero mean and unit variance

  /// Fits `train`, and returns the predicted class of each row of `queries` [Q, D], as int64 [Q].
  Tensor classify(const Examples& train, const Tensor& queries) const;

  /// Returns the number of correct predictions in a stratified five-fold cross-validation on at
  /// most 2,000 rows of `train`.
  int64_t cross_validate(const Examples& train, int64_t seed) const;

  /// Returns the regularisation parameter C that does best in that cross-validation.
  static double best_c(const Examples& train, int64_t seed, Monitor& monitor);
};

}  // namespace pointveil
