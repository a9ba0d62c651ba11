#pragma once

#include "pointveil/run/training_data.h"
#include "pointveil/workflows/commands.h"
#include "support/support.h"

namespace pointveil::test {

using Clouds = std::vector<PointCloud>;

inline const Compute kOneCore{.threads = 1, .device = "cpu", .precision = "fp32"};

/// A tiny recipe, resolved for generated data as `pretrain` or `finetune` would resolve it.
class TinyRun {
 public:
  explicit TinyRun(const std::string& yaml);

  const TrainingData& data() const { return data_; }
  const Recipe& recipe() const { return data_.config.recipe; }
  /// A new model, always with the same weights.
  std::shared_ptr<Task> initialised_task() const;

  /// The clouds of a batch, before `Task::prepare`. Each `draw` gives others. The scans of the
  /// first half have no box and no labelled point, so one of two ranks has no ground truth at all.
  Clouds clouds(int64_t draw) const;
  /// The first three draws whose gradient rounding cannot decide. See support/ties.h.
  /// A `size` above 0 cuts each to its last so many clouds.
  const std::vector<Clouds>& batches_clear_of_ties(int64_t size = 0) const;

  /// Runs the command that trains this task.
  Json train(const Path& out, const Compute& compute, Monitor& monitor) const;

 private:
  Scratch folder_;
  FinetuneRequest request_;
  TrainingData data_;
  mutable std::map<int64_t, std::vector<Clouds>> clear_of_ties_;  ///< by size
};

}  // namespace pointveil::test
