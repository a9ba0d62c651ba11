#pragma once

#include <cstdint>

#include "pointveil/core/settings.h"

namespace pointveil {

/// The `train` section of a recipe, with Point-UMAE's defaults. `declare` explains each member.
struct TrainOptions {
  int64_t seed = 0;
  int64_t length = 300;
  std::string unit = "epochs";
  int64_t least_steps = 0;
  int64_t most_steps = 0;
  int64_t batch = 256;
  int64_t accumulate = 1;
  bool recompute = false;
  std::string optimiser = "adamw";
  double rate = 1e-3;
  double lowest_rate = 1e-6;
  double pretrained_rate = 1;
  double adaptation_rate = 1;
  int64_t adaptation_steps = 0;
  double warmup = 0.025;
  double stop_at = 0.75;
  bool one_cycle = false;
  double cycle_start = 0.01;
  double beta2 = 0.999;
  double weight_decay = 0.05;
  bool decay_all = false;
  double clip = 0;
  double checkpoint_seconds = 120;
  int64_t validate_every = 400;

  /// The number of micro-batches that each of `ranks` processes runs in a step: `accumulate`, or
  /// fewer if one would be empty. More processes than samples in a batch are a `UsageError`.
  int64_t parts(int64_t ranks) const;

  bool adapts_gently() const { return adaptation_steps > 0; }

  void declare(Settings& settings);
};

}  // namespace pointveil
