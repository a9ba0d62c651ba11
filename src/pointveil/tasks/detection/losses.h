#pragma once

#include "pointveil/tasks/losses.h"

// The terms that only detectors' losses have. None is reduced.

namespace pointveil {

/// e² / 2β within β of 0, and |e| - β / 2 beyond. Huber's loss has β = 1.
inline Tensor smooth_l1(const Tensor& error, double beta = 1) {
  return at::smooth_l1_loss(error, at::zeros_like(error), at::Reduction::None, beta);
}

/// With γ = 2, and α = 0.25 where the bool `truth` holds.
inline Tensor focal_loss(const Tensor& logits, const Tensor& truth) {
  const Tensor right = at::where(truth, logits, -logits);
  return (0.5 * truth - 0.75) * (-right).sigmoid().square() * at::log_sigmoid(right);
}

/// Adds the terms of one more stage of a head, whose counts are the same at every stage.
inline void add_stage(Losses& total, const Losses& stage) {
  for (const auto& [name, loss] : stage) {
    const auto [entry, is_new] = total.emplace(name, loss);
    if (!is_new) entry->second.sum = entry->second.sum + loss.sum;
  }
}

}  // namespace pointveil
