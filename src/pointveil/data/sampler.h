#pragma once

#include <functional>

#include "pointveil/core/batch.h"
#include "pointveil/core/random.h"

namespace pointveil::data {

/// Which samples go into which training batch, as a function of the step alone.
///
/// Steps are cut from an endless stream of shuffled epochs, so every batch is full. A sample's
/// random draws are keyed by (seed, step, place in the whole batch): they are the same however the
/// batch is divided among ranks and parts.
struct Sampler {
  /// Turns an item of the data set into a sample. Called on several threads at once.
  using Prepare = std::function<Sample(int64_t item, Random& random)>;

  int64_t seed = 0;
  int64_t items = 1;  ///< in the data set
  int64_t batch = 1;  ///< over all ranks and parts
  int64_t parts = 1;  ///< of a step, on each rank
  int64_t rank = 0;
  int64_t ranks = 1;

  struct Draw {
    int64_t item;
    Random random;
  };
  /// This rank's part `index % parts` of step `index / parts`.
  std::vector<Draw> draws(int64_t index) const;
  Batch make(int64_t index, const Prepare& prepare) const;
};

}  // namespace pointveil::data
