#include "pointveil/train/options.h"

#include <limits>

#include "pointveil/core/error.h"

namespace pointveil {

int64_t TrainOptions::parts(int64_t ranks) const {
  if (batch < ranks) {
    throw UsageError(
        "{} processes cannot share a batch of {}: give --batch {} or more, or start fewer", ranks,
        batch, ranks);
  }
  return std::min(accumulate, batch / ranks);
}

void TrainOptions::declare(Settings& settings) {
  settings.read("seed", seed, 0, std::numeric_limits<int64_t>::max());
  settings.read("length", length, 0, 100'000'000);
  settings.read("unit", unit);
  settings.read("least_steps", least_steps, 0, 100'000'000);
  settings.read("batch", batch, 1, 1 << 16);
  settings.read("accumulate", accumulate, 1, batch);
  settings.read("recompute", recompute);
  settings.read("rate", rate, 0, 1e30);
  settings.read("lowest_rate", lowest_rate, 0, rate);
  settings.read("pretrained_rate", pretrained_rate, 0, 100);
  settings.read("warmup", warmup, 0, 1);
  settings.read("stop_at", stop_at, 0.01, 1);
  settings.read("one_cycle", one_cycle);
  settings.read("cycle_start", cycle_start, 0, 1);
  settings.read("beta2", beta2, 0, 0.999999);
  settings.read("weight_decay", weight_decay, 0, 10);
  settings.read("decay_all", decay_all);
  settings.read("clip", clip, 0, 1e30);
  settings.read("checkpoint_seconds", checkpoint_seconds, 0, 86'400);
  settings.require(unit == "epochs" || unit == "steps", "unit", "be epochs or steps");
}

}  // namespace pointveil
