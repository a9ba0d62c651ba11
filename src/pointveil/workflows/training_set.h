#pragma once

#include <functional>
#include <set>
#include <string>

#include "pointveil/config/run_config.h"
#include "pointveil/core/monitor.h"
#include "pointveil/data/objects/labelled_shapes.h"
#include "pointveil/train/trainer.h"

namespace pointveil {

/// What a run trains on, whatever its kind. Items are ordered by their content, so renaming or
/// moving files changes no result.
struct TrainingSet {
  int64_t size = 0;
  std::set<uint64_t> hashes;                ///< by which a later score tells trained data from new
  std::set<uint64_t> held_out;              ///< blocks or shapes whose labels it does not see
  std::map<uint64_t, int64_t> labels_used;  ///< as `SavedModel` has them
  /// One item: an augmented shape, or a crop of a scan. Safe on any thread.
  std::function<PointCloud(int64_t item, Random& random)> draw;

  /// The training split of `source`. It describes that in `config.data`, and fills in the settings
  /// that follow the data, unless they are set.
  static TrainingSet read(const std::string& source, Config& config, Monitor& monitor);

  /// The training shapes of `shapes`, which are from `set`, within `config`'s limit on labels. It
  /// fills in the settings, but no hashes.
  static TrainingSet of_labelled(const data::ShapeSet& set, data::LabelledShapes shapes,
                                 Config& config, Monitor& monitor);

  /// The batches from where `trainer` stands to its end. This and `task` must outlive them.
  std::unique_ptr<BatchSource> batches(const Task& task, const Trainer& trainer) const;
  /// One batch of `count` samples.
  Batch some(const Task& task, int64_t count, int64_t seed) const;

 private:
  // All set `config.data`'s "synthetic", "hash" and "classes".
  static TrainingSet of_shapes(const std::string& source, Config& config, Monitor& monitor);
  static TrainingSet of_frames(const std::string& source, Config& config, Monitor& monitor);
  static TrainingSet of_scenes(const std::string& source, Config& config, Monitor& monitor);
};

}  // namespace pointveil
