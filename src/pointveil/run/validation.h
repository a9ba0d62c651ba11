#pragma once

#include "pointveil/run/checkpoint.h"
#include "pointveil/run/run_folder.h"

namespace pointveil {

/// Scores a model during its training, and keeps the best one in the run's folder. It scores the
/// `val` split, or else what was held out of the training split, and never `test`.
class Validation {
 public:
  /// It reads the best score up to `model.steps_done` from the folder's metrics.
  Validation(RunFolder folder, const SavedModel& model, Monitor& monitor);

  /// Returns the score of `model` by the metric's name, or null if none is due at its step. A
  /// validation that fails is noted and not tried again, so that it never costs a training.
  Json score(const SavedModel& model);

 private:
  bool is_due(const SavedModel& model) const;

  RunFolder folder_;
  Monitor& monitor_;
  std::optional<data::Split> split_;
  double best_ = -INFINITY;
};

}  // namespace pointveil
