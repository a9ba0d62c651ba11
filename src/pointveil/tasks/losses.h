#pragma once

#include "pointveil/tasks/task.h"

// Unreduced losses that several tasks share, and the reductions that turn them into a `Loss`.

namespace pointveil {

/// The cross-entropy [...] of `logits` [..., n] against the class indices `targets` (int64 [...]).
inline Tensor cross_entropy(const Tensor& logits, const Tensor& targets) {
  return -logits.log_softmax(-1).gather(-1, targets.unsqueeze(-1)).squeeze(-1);
}

/// The binary cross-entropy of each of `logits` against `targets`, which have the same shape.
inline Tensor bce_with_logits(const Tensor& logits, const Tensor& targets) {
  return at::binary_cross_entropy_with_logits(logits, targets.type_as(logits), {}, {},
                                              at::Reduction::None);
}

/// The mean of all `terms`.
inline Loss mean_of(const Tensor& terms, double weight) {
  return {terms.sum(), static_cast<double>(terms.numel()), weight};
}

/// The mean of the `terms` where `mask` is true. A floating-point `mask` gives a weighted mean.
inline Loss mean_of(const Tensor& terms, const Tensor& mask, double weight) {
  return {(terms * mask).sum(), mask.sum().item<double>(), weight};
}

}  // namespace pointveil
