#pragma once

#include <cstdint>

#include "pointveil/core/settings.h"

namespace pointveil {

/// The `train` section of a recipe. The defaults are Point-UMAE's.
struct TrainOptions {
  int64_t seed = 0;
  int64_t length = 300;
  std::string unit = "epochs";  ///< of the length: "epochs" or "steps"
  int64_t least_steps = 0;      ///< a length in epochs is raised to give so many
  int64_t batch = 256;          ///< samples in a step, over all ranks and parts
  int64_t accumulate = 1;       ///< parts that a step's batch is run in, to save memory
  bool recompute = false;       ///< run layers again in the backward pass, to save memory
  double rate = 1e-3;           ///< the peak learning rate
  double lowest_rate = 1e-6;
  double pretrained_rate = 1;  ///< the share of the rate that a pre-trained encoder gets
  double warmup = 0.025;       ///< as a share of the cosine's length
  double stop_at = 0.75;       ///< the share of the cosine that the run covers
  /// In place of warm-up and cosine: half a cosine up from `cycle_start` of the rate over the
  /// warm-up, and half a cosine down, while Adam's β₁ goes from 0.95 to 0.85 and back.
  bool one_cycle = false;
  double cycle_start = 0.01;
  double beta2 = 0.999;
  double weight_decay = 0.05;
  bool decay_all = false;  ///< biases and norm weights too
  double clip = 0;         ///< the gradient's greatest norm; 0 for any
  double checkpoint_seconds = 120;

  /// The parts of a step on each of so many ranks: `accumulate`, as far as the batch reaches.
  int64_t parts(int64_t ranks) const;

  void declare(Settings& settings);
};

}  // namespace pointveil
