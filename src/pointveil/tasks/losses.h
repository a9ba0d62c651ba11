#pragma once

#include "pointveil/tasks/task.h"

// Terms that several tasks have, which are not reduced, and the means that make a `Loss` of terms.

namespace pointveil {

/// Of `logits` [..., n] against int64 `truth` [...].
inline Tensor cross_entropy(const Tensor& logits, const Tensor& truth) {
  return -logits.log_softmax(-1).gather(-1, truth.unsqueeze(-1)).squeeze(-1);
}

inline Tensor logistic_loss(const Tensor& logits, const Tensor& truth) {
  return at::binary_cross_entropy_with_logits(logits, truth.type_as(logits), {}, {},
                                              at::Reduction::None);
}

/// The mean of all `terms`.
inline Loss mean_of(const Tensor& terms, double weight) {
  return {terms.sum(), static_cast<double>(terms.numel()), weight};
}

/// The mean of those where the bool `mask` holds, or the mean by such weights.
inline Loss mean_of(const Tensor& terms, const Tensor& mask, double weight) {
  return {(terms * mask).sum(), mask.sum().item<double>(), weight};
}

}  // namespace pointveil
