#pragma once

#include <functional>

#include "pointveil/core/batch.h"
#include "pointveil/core/random.h"

namespace pointveil::data {

/// Decides which items go into each training batch, as a function of the seed and the step alone.
///
/// Batches are cut from an endless sequence of shuffled epochs, so every batch is full. A sample's
/// random stream is keyed by (seed, step, index in the global batch), so it is the same however the
/// batch is divided among ranks and micro-batches.
struct Sampler {
  /// Turns an item of the data set into a sample. It is called on several threads at once.
  using Prepare = std::function<Sample(int64_t item, Random& random)>;

  int64_t seed = 0;
  int64_t items = 1;  ///< the size of the data set
  int64_t batch = 1;  ///< the global batch size, over all ranks and micro-batches
  int64_t parts = 1;  ///< micro-batches of a step on each rank (gradient accumulation)
  int64_t rank = 0;
  int64_t ranks = 1;

  /// One sample: its item, and the random stream for its augmentation.
  struct Draw {
    int64_t item;
    Random random;
  };
  /// Returns this rank's micro-batch `index % parts` of step `index / parts`.
  std::vector<Draw> draws(int64_t index) const;
  /// Prepares and collates that micro-batch on the calling thread.
  Batch make(int64_t index, const Prepare& prepare) const;
};

}  // namespace pointveil::data
