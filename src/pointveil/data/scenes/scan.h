#pragma once

#include <functional>
#include <memory>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/data/index/annotation.h"
#include "pointveil/data/scenes/point_store.h"
#include "pointveil/data/scenes/scan_summary.h"

namespace pointveil::data {

/// A scan that is not yet open.
struct ScanSource {
  Path path;  ///< or the name of a generated one
  std::function<std::unique_ptr<io::ScanFile>()> open;
  std::vector<Path> files;  ///< that it is read from
  std::string name;         ///< by which a list of scenes knows it
  AnnotationSource annotation;
  CodeMap codes;  ///< from those of its folder to those that its set has in common

  /// From the codes in the file to those of its points, as `reading` gives them.
  CodeMap whole_map(const ReadOptions& reading) const { return codes.then(reading.whole_map()); }
};

/// A scan's summary and, if they are kept, its usable points in metres.
struct Scan {
  Path path;
  ScanSummary summary;
  std::shared_ptr<const PointStore> store;
  std::shared_ptr<const IntensityRanks> ranks;  ///< without them, it has no intensity
  std::string name;

  enum class Keep : uint8_t { kSummary, kStats, kPoints };

  /// Errors give the cause alone. `monitor` is only asked whether to stop, on any thread. With a
  /// `cache`, the points come from there or go there.
  static Scan read(const ScanSource& source, const ReadOptions& reading, const LabelMap& label_map,
                   Keep keep, const Monitor& monitor, Cache* cache = nullptr);

  static CacheKey key_of(const ScanSource& source, const ReadOptions& reading,
                         const LabelMap& label_map);

  /// Those of the summary, or else measured on its points.
  ScanStats stats() const { return summary.stats ? *summary.stats : ScanStats::of(*store); }

  /// Writes a point's `transforms::kAttributes` attributes.
  void describe(const io::ScanPoint& point, float* attributes) const;
};

}  // namespace pointveil::data
