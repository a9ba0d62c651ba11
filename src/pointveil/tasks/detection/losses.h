#pragma once

#include "pointveil/tasks/task.h"

// The terms that detectors' losses are made of. None is reduced.

namespace pointveil {

/// e² / 2β within β of 0, and |e| - β / 2 beyond. Huber's loss has β = 1.
inline Tensor smooth_l1(const Tensor& error, double beta = 1) {
  return at::smooth_l1_loss(error, at::zeros_like(error), at::Reduction::None, beta);
}

/// Of `logits` [..., n] against int64 `truth` [...].
inline Tensor cross_entropy(const Tensor& logits, const Tensor& truth) {
  return -logits.log_softmax(-1).gather(-1, truth.unsqueeze(-1)).squeeze(-1);
}

inline Tensor logistic_loss(const Tensor& logits, const Tensor& truth) {
  return at::binary_cross_entropy_with_logits(logits, truth.type_as(logits), {}, {},
                                              at::Reduction::None);
}

/// With γ = 2, and α = 0.25 where the bool `truth` holds.
inline Tensor focal_loss(const Tensor& logits, const Tensor& truth) {
  const Tensor right = at::where(truth, logits, -logits);
  return (0.5 * truth - 0.75) * (-right).sigmoid().square() * at::log_sigmoid(right);
}

/// The mean of all `terms`.
inline Loss mean_of(const Tensor& terms, double weight) {
  return {terms.sum(), static_cast<double>(terms.numel()), weight};
}

/// The mean of those where the bool `mask` holds, or the mean by such weights.
inline Loss mean_of(const Tensor& terms, const Tensor& mask, double weight) {
  return {(terms * mask).sum(), mask.sum().item<double>(), weight};
}

/// Adds the terms of one more stage of a head, whose counts are the same at every stage.
inline void add_stage(Losses& total, const Losses& stage) {
  for (const auto& [name, loss] : stage) {
    const auto [entry, is_new] = total.emplace(name, loss);
    if (!is_new) entry->second.sum = entry->second.sum + loss.sum;
  }
}

}  // namespace pointveil
