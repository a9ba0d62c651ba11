#pragma once

#include "pointveil/tasks/losses.h"

// Unreduced losses that only the detectors use.

namespace pointveil {

/// The smooth L1 loss: e² / 2β within β of 0, and |e| - β / 2 beyond. With β = 1 it is Huber's
/// loss.
inline Tensor smooth_l1(const Tensor& error, double beta = 1) {
  return at::smooth_l1_loss(error, at::zeros_like(error), at::Reduction::None, beta);
}

/// The sigmoid focal loss against bool `targets`, with γ = 2 and α = 0.25.
inline Tensor focal_loss(const Tensor& logits, const Tensor& targets) {
  const Tensor signed_logits = at::where(targets, logits, -logits);
  return (0.5 * targets - 0.75) * (-signed_logits).sigmoid().square() *
         at::log_sigmoid(signed_logits);
}

/// Adds the losses of one more stage of a head to `total`. The counts must be the same at every
/// stage.
inline void add_stage(Losses& total, const Losses& stage) {
  for (const auto& [name, loss] : stage) {
    const auto [entry, is_new] = total.emplace(name, loss);
    if (!is_new) entry->second.sum = entry->second.sum + loss.sum;
  }
}

}  // namespace pointveil
