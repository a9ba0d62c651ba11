#pragma once

#include <torch/utils.h>

#include "pointveil/tasks/task.h"

// A gradient jumps where the input of a ReLU is zero, or where two candidates for a maximum tie.
// Two sound computations that round differently agree only on a batch that is clear of such places.

namespace pointveil::test {

/// What a trainer minimises, in training mode.
inline Tensor total_loss(Task& task, const Batch& batch) {
  task.train();
  Tensor total = at::zeros({});
  for (const auto& [name, loss] : task.losses(batch))
    total = total + loss.weight * loss.sum / (loss.count > 0 ? loss.count : 1);
  return total;
}

/// Whether the gradient has no jump when every weight moves by some 30 times its rounding error,
/// to either side along several random directions. It uses one process and the CPU alone, so a
/// fault in what is compared with those cannot influence it. It spoils the task's weights.
inline bool is_clear_of_ties(Task& task, const Batch& batch) {
  constexpr double kMargin = 2e-6;
  constexpr double kLargestJump = 3e-5;
  constexpr int64_t kDirections = 3;
  std::vector<Tensor> parameters = task.parameters();
  std::erase_if(parameters, [](const Tensor& parameter) { return !parameter.requires_grad(); });
  std::vector<Tensor> originals;
  originals.reserve(parameters.size());
  for (const Tensor& parameter : parameters) originals.push_back(parameter.detach().clone());

  const auto gradient_at = [&](int64_t direction, double step) {
    Random random("direction", {direction});
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Tensor moves = at::randn(originals[i].sizes(), random.generator());
      parameters[i].detach().copy_(originals[i].addcmul(originals[i], moves, step));
      parameters[i].mutable_grad() = at::zeros_like(originals[i]);
    }
    total_loss(task, batch).backward();
    std::vector<Tensor> gradients;
    gradients.reserve(parameters.size());
    for (const Tensor& parameter : parameters) gradients.push_back(parameter.grad().flatten());
    return at::cat(gradients);
  };
  const Tensor middle = gradient_at(0, 0);
  for (int64_t direction = 0; direction < kDirections; ++direction) {
    // The smooth part of the change cancels in this second difference.
    const Tensor jump =
        gradient_at(direction, kMargin) + gradient_at(direction, -kMargin) - 2 * middle;
    const Tensor is_small = jump.norm().le(kLargestJump * middle.norm()) &
                            jump.abs().max().le(kLargestJump * middle.abs().max());
    if (!is_small.item<bool>()) return false;
  }
  return true;
}

}  // namespace pointveil::test
