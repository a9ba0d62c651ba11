#pragma once

#include <functional>
#include <set>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/workflows/config.h"

namespace pointveil {

/// What a run trains on, whatever its kind. Items are ordered by their content, so renaming or
/// moving files changes no result.
struct TrainingSet {
  int64_t size = 0;
  std::set<uint64_t> hashes;    ///< by which a later score tells trained data from new
  std::set<uint64_t> held_out;  ///< blocks whose labels it does not see
  /// One item: an augmented shape, or a crop of a scan. Safe on any thread.
  std::function<PointCloud(int64_t item, Random& random)> draw;

  /// The training split of `source`. It describes that in `config.data`, and fills in the settings
  /// that follow the data, unless they are set.
  static TrainingSet read(const std::string& source, Config& config, Monitor& monitor);

 private:
  // Both set `config.data`'s "synthetic", "hash" and "classes".
  static TrainingSet of_shapes(const std::string& source, Config& config, Monitor& monitor);
  static TrainingSet of_scenes(const std::string& source, Config& config, Monitor& monitor);
};

}  // namespace pointveil
