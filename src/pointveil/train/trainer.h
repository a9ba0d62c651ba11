#pragma once

#include <map>
#include <string>

#include "pointveil/core/context.h"
#include "pointveil/tasks/task.h"
#include "pointveil/train/adamw.h"
#include "pointveil/train/muon.h"
#include "pointveil/train/schedule.h"

namespace pointveil {

struct StepResult {
  double loss = 0;                         ///< the weighted sum of `means`
  std::map<std::string, double> means;     ///< each named loss, averaged over the batch
  std::map<std::string, double> measures;  ///< the same for terms of weight 0, only logged
  double gradient_norm = 0;                ///< before clipping
  double rate = 0;                         ///< the learning rate
  /// The loss, a gradient or a buffer was not finite, so the model is unchanged.
  bool skipped = false;
};

/// Takes optimiser steps on any task, with gradient accumulation, gradient clipping and data
/// parallelism. Its whole state is `state()`: a trainer that loads it and gets the same batches
/// continues exactly as this one does.
class Trainer {
 public:
  /// `samples` is the size of the training set. The trainer captures the calling thread's context,
  /// and moves the task to that context's device.
  Trainer(Task& task, const TrainOptions& options, int64_t samples);

  /// Takes `parts()` micro-batches, accumulates their gradients, and updates the weights once.
  StepResult step(BatchSource& batches);

  Collective& ranks() const { return *context_.collective; }
  /// Returns the number of micro-batches in a step on each rank.
  int64_t parts() const { return options_.parts(ranks().size()); }
  const TrainOptions& options() const { return options_; }
  const Schedule& schedule() const { return schedule_; }
  int64_t steps_done() const { return steps_done_.item<int64_t>(); }
  int64_t steps_skipped() const { return steps_skipped_.item<int64_t>(); }

  /// Returns the task's weights, the optimiser's state and the step counters. They share memory
  /// with the trainer.
  NamedTensors state() const;
  /// Loads a `state()`. If any tensor does not fit, it loads nothing and throws.
  void load_state(const NamedTensors& given) const { nn::copy_tensors(given, state()); }

 private:
  /// Leaves the gradient of the whole batch's loss in the parameters, all-reduced over the ranks.
  StepResult accumulate_gradients(const std::vector<Batch>& micro_batches);
  /// Counts each loss's terms over all micro-batches and ranks, to normalise the losses by.
  LossCounts count_terms(const std::vector<Batch>& micro_batches);
  void sum_over_ranks(std::map<std::string, double>& values) const;
  template <typename Work>
  auto in_context(int64_t micro_batch, const Work& work) const;

  Task& task_;
  TrainOptions options_;
  Context context_ = context();
  Schedule schedule_;
  AdamW optimiser_;
  std::optional<Muon> muon_;
  Tensor steps_done_ = at::zeros({}, at::kLong);
  Tensor steps_skipped_ = at::zeros({}, at::kLong);
};

}  // namespace pointveil
