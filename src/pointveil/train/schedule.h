#pragma once

#include "pointveil/train/options.h"

namespace pointveil {

/// The length of a run and its learning rate schedule. Both are functions of the step alone, so
/// resuming has nothing to restore.
///
/// Batches are cut from one endless stream of shuffled epochs. They are always full, and an epoch
/// may end in the middle of one.
class Schedule {
 public:
  Schedule(TrainOptions options, int64_t samples);

  int64_t steps() const;
  /// Returns how many epochs `steps_done` steps make.
  double epochs(int64_t steps_done) const;

  /// Returns the learning rate of this step, counted from 0. Unless the schedule is one-cycle, it
  /// is a linear warm-up and then cosine decay, where the cosine starts at step 0, not after the
  /// warm-up. A run counted in epochs changes its learning rate once an epoch, as the papers do,
  /// unless its warm-up is under two epochs: it would then spend its first epoch at the lowest
  /// learning rate.
  double learning_rate(int64_t step) const;

  /// Returns Adam's β₁ for this step.
  double momentum(int64_t step) const;

 private:
  /// The height of a one-cycle schedule: 0 at its ends and 1 at its peak.
  double cycle_level(int64_t step) const;
  double fraction_done(int64_t step) const;
  bool counts_epochs() const { return options_.unit == "epochs"; }

  TrainOptions options_;
  int64_t samples_;
};

}  // namespace pointveil
