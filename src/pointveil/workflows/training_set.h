#pragma once

#include <functional>
#include <set>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/workflows/registry.h"

namespace pointveil {

/// What a run trains on, whatever its kind.
struct TrainingSet {
  Json description;           ///< the `data` section of the run's config
  std::set<uint64_t> hashes;  ///< by which a later score tells trained data from new
  /// One item, cropped and augmented. Safe on any thread.
  std::function<PointCloud(int64_t item, Random& random)> draw;

  int64_t size() const { return description.at("samples"); }

  /// The training split of `source`, without its labels. Items are ordered by their content, so
  /// renaming or moving files changes no result.
  static TrainingSet read(const std::string& source, const Method& method, Monitor& monitor);
};

}  // namespace pointveil
