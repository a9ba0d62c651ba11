#pragma once

#include "pointveil/core/monitor.h"
#include "pointveil/train/trainer.h"

namespace pointveil {

/// Where the training loop leaves its work. Each rank has one.
class Recorder {
 public:
  virtual ~Recorder() = default;
  /// Called after every step.
  virtual void log(const Trainer& trainer, const StepResult& result, double seconds) = 0;
  /// Called only when the trainer's state is sound.
  virtual void checkpoint(const Trainer& trainer) = 0;
};

/// So many skipped steps in a row stop a run.
inline constexpr int64_t kMaxSkipsInARow = 10;

/// The one training loop: steps from where the trainer stands to the end of its schedule.
///
/// It checkpoints every `checkpoint_seconds` and at the end. If any rank's monitor asks it to stop,
/// it checkpoints and throws `Interrupted`. If steps keep being skipped, it throws `Error`.
void train(Trainer& trainer, BatchSource& batches, Recorder& recorder, Monitor& monitor);

}  // namespace pointveil
