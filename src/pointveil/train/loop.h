#pragma once

#include "pointveil/core/monitor.h"
#include "pointveil/train/trainer.h"

namespace pointveil {

/// Receives the training loop's metrics and checkpoints. Each rank has one.
class Recorder {
 public:
  virtual ~Recorder() = default;
  /// It is called after every step.
  virtual void log(const Trainer& trainer, const StepResult& result, double seconds) = 0;
  /// It is called only while the trainer's state is finite.
  virtual void checkpoint(const Trainer& trainer) = 0;
};

/// A run stops after this many consecutive steps with a loss or gradient that is not finite.
inline constexpr int64_t kMaxSkipsInARow = 10;

/// The training loop of every task. It runs from the trainer's current step to the end of its
/// schedule.
///
/// It saves a checkpoint every `checkpoint_seconds` and at the end. If any rank's monitor asks it
/// to stop, it saves one and throws `Interrupted`. If steps keep being skipped, it throws `Error`.
void train(Trainer& trainer, BatchSource& batches, Recorder& recorder, Monitor& monitor);

}  // namespace pointveil
