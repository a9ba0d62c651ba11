#pragma once

#include <map>
#include <string>

#include "pointveil/core/context.h"
#include "pointveil/tasks/task.h"
#include "pointveil/train/adamw.h"
#include "pointveil/train/schedule.h"

namespace pointveil {

struct StepResult {
  double loss = 0;                         ///< the weighted sum of `means`
  std::map<std::string, double> means;     ///< of each named loss, over the whole batch
  std::map<std::string, double> measures;  ///< likewise, of those that are only logged
  double gradient_norm = 0;
  double rate = 0;
  bool skipped = false;  ///< something was not finite, and the model was left as it was
};

/// Takes optimisation steps on any task. Its whole state is `state()`: a trainer that loads it and
/// gets the same batches goes on exactly as this one does.
class Trainer {
 public:
  /// `samples` is the size of the training set. The trainer keeps the calling thread's context, and
  /// puts the task on its device.
  Trainer(Task& task, const TrainOptions& options, int64_t samples);

  /// Draws `parts()` batches, and updates the weights once.
  StepResult step(BatchSource& batches);

  Collective& ranks() const { return *context_.collective; }
  int64_t parts() const { return options_.parts(ranks().size()); }
  const TrainOptions& options() const { return options_; }
  const Schedule& schedule() const { return schedule_; }
  int64_t steps_done() const { return steps_done_.item<int64_t>(); }
  int64_t steps_skipped() const { return steps_skipped_.item<int64_t>(); }

  /// The task's weights, the optimiser's state and the counters. They share memory with this.
  NamedTensors state() const;
  /// Loads all of it or nothing.
  void load_state(const NamedTensors& given) const { nn::copy_all(given, state()); }

 private:
  /// Leaves the gradient of the whole batch's loss in the parameters.
  StepResult differentiate(const std::vector<Batch>& parts);
  LossCounts count_terms(const std::vector<Batch>& parts);
  void sum_over_ranks(std::map<std::string, double>& values) const;
  template <typename Work>
  auto in_context(int64_t part, const Work& work) const;

  Task& task_;
  TrainOptions options_;
  Context context_ = context();
  Schedule schedule_;
  AdamW optimiser_;
  Tensor steps_done_ = at::zeros({}, at::kLong);
  Tensor steps_skipped_ = at::zeros({}, at::kLong);
};

}  // namespace pointveil
