#pragma once

#include "pointveil/config/run_config.h"
#include "pointveil/data/sampler.h"
#include "pointveil/train/trainer.h"

namespace pointveil {

/// A run's dataset, with the configuration that was resolved for it.
struct TrainingData {
  RunConfig config;
  std::unique_ptr<const data::Dataset> dataset;

  /// Reads the data that `asked` names, and resolves its recipe.
  static TrainingData read(RunConfig asked, Monitor& monitor);
  /// The same for a dataset that is already open.
  static TrainingData of(RunConfig asked, std::unique_ptr<data::Dataset> dataset, Monitor& monitor);

  /// An item with the augmentation that comes before `Task::prepare`.
  PointCloud augmented(int64_t item, Random& random) const {
    return config.recipe.input().augment(dataset->get(item, random), random);
  }
  /// The batches from `trainer`'s step to its last. This and `task` must outlive them.
  std::unique_ptr<BatchSource> batches(const Task& task, const Trainer& trainer) const;
  /// One batch of `count` samples.
  Batch sample_batch(const Task& task, int64_t count, int64_t seed) const;
};

}  // namespace pointveil
