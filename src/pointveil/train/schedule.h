#pragma once

#include "pointveil/train/options.h"

namespace pointveil {

/// A run's length and learning rates, as functions of the step, so there is nothing to restore.
///
/// Batches are cut from one endless stream of shuffled epochs. They are always full, and an epoch
/// may end in the middle of one.
class Schedule {
 public:
  Schedule(TrainOptions options, int64_t samples);

  int64_t steps() const;
  /// How many passes over the data `steps_done` steps make.
  double epochs(int64_t steps_done) const;

  /// For the step with this index, from 0: a linear warm-up, then a cosine that is not offset by
  /// it. A run counted in epochs changes its rate once an epoch, as the papers do, unless its
  /// warm-up is under two epochs: it would then spend its first epoch at the lowest rate.
  double rate(int64_t step) const;

  /// Adam's β₁ for that step.
  double momentum(int64_t step) const;

 private:
  /// Of a one-cycle schedule: from 0 at its ends to 1 at its peak.
  double cycle_level(int64_t step) const;
  double share_done(int64_t step) const;
  bool counts_epochs() const { return options_.unit == "epochs"; }

  TrainOptions options_;
  int64_t samples_;
};

}  // namespace pointveil
