#pragma once

#include <functional>
#include <memory>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/data/index/annotation.h"
#include "pointveil/data/scenes/point_store.h"
#include "pointveil/data/scenes/scan_summary.h"

namespace pointveil::data {

/// A scan that has not been opened yet.
struct ScanSource {
  Path path;  ///< For a scan that has no file, it is the name to show in messages.
  std::function<std::unique_ptr<io::ScanFile>()> open;
  std::vector<Path> files;  ///< All the files that it is read from.
  std::string name;         ///< Its name in a split list.
  AnnotationSource annotation;
  CodeMap codes;  ///< It maps the codes of the scan's folder to those of the whole dataset.
  Storage storage = Storage::kDisk;  ///< Where the points and the summary are kept once read.

  /// Returns the map from the codes in the file to those of the points that are read.
  CodeMap combined_map(const ReadOptions& reading) const {
    return codes.then(reading.combined_map());
  }
};

/// A scan's summary and, if they are kept, its usable points in metres.
struct Scan {
  Path path;
  ScanSummary summary;
  std::shared_ptr<const PointStore> store;
  std::shared_ptr<const IntensityRanks> ranks;  ///< If this is null, intensity counts as missing.
  std::string name;
  std::vector<transforms::Channel> extra_channels;  ///< Those that the scan was read with.

  enum class Keep : uint8_t { kSummary, kStats, kPoints };

  /// Reads a scan, through `cache` if there is one. Errors do not name the file. `monitor` is only
  /// asked whether to stop, so this may run on any thread.
  static Scan read(const ScanSource& source, const ReadOptions& reading, const LabelMap& label_map,
                   Keep keep, const Monitor& monitor, Cache* cache = nullptr);

  static CacheKey key_of(const ScanSource& source, const ReadOptions& reading,
                         const LabelMap& label_map);

  /// Returns the summary's statistics, or else measures them on the points.
  ScanStats stats() const { return summary.stats ? *summary.stats : ScanStats::of(*store); }

  /// The number of a point's attributes: the standard ones and those of the extra channels.
  int64_t attribute_count() const {
    if (extra_channels.empty()) return transforms::kAttributes;
    return extra_channels.back().first_attribute + extra_channels.back().width;
  }

  /// Writes a point's `attribute_count` attributes, as transforms/channels.h lays them out.
  void write_attributes(const io::ScanPoint& point, float* attributes) const;
};

}  // namespace pointveil::data
