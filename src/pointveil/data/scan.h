#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "pointveil/core/hash.h"
#include "pointveil/core/monitor.h"
#include "pointveil/data/annotation.h"
#include "pointveil/data/code_book.h"
#include "pointveil/data/intensity.h"
#include "pointveil/data/point_store.h"
#include "pointveil/data/reading.h"
#include "pointveil/data/shelved.h"

namespace pointveil::data {

/// A scan that is not yet open.
struct ScanSource {
  Path path;  ///< or the name of a generated one
  std::function<std::unique_ptr<io::ScanFile>()> open;
  std::vector<Path> files;  ///< that it is read from
  std::string name;         ///< by which a list of scenes knows it
  AnnotationSource annotation;
};

/// What one pass through a scan finds. Its usable points are those that are finite, and neither
/// withheld nor noise. Lengths are metres.
struct ScanSummary {
  io::ScanFile::Facts facts;
  int64_t usable = 0;
  int64_t withheld = 0;
  int64_t not_finite = 0;
  std::map<int64_t, int64_t> codes;  ///< points of each, noise included
  Vec3 scales{1, 1, 1};              ///< metres in the file's unit, along each axis
  Bounds bounds;                     ///< these four are of the usable points
  Shelved<IntensityCount> intensities;
  float white = 0;  ///< the value of full colour; 0 if there is no colour, or it is all zero
  bool has_returns = false;
  double spacing = 0;          ///< if it was asked for
  Shelved<Vec3> sample;        ///< some two thousand of the usable points; none in the cache
  uint64_t geometry_hash = 0;  ///< of the coordinates as the file has them
  uint64_t placed_hash = 0;    ///< also of their unit
  uint64_t content_hash = 0;   ///< also of labels and attributes

  /// Its draw in a seeded choice among scans, which copies of it share.
  uint64_t lot(int64_t seed) const { return hash_combine(scramble(seed), geometry_hash); }
};

/// A scan's summary and, if they are kept, its usable points in metres.
struct Scan {
  Path path;
  ScanSummary summary;
  std::shared_ptr<const PointStore> store;
  std::shared_ptr<const IntensityRanks> ranks;  ///< without them, it has no intensity
  std::string name;

  enum class Keep : uint8_t { kSummary, kSpacing, kPoints };

  /// Errors give the cause alone. `monitor` is only asked whether to stop, on any thread. With a
  /// `cache`, the points come from there or go there.
  static Scan read(const ScanSource& source, const Reading& reading, const CodeBook& book,
                   Keep keep, const Monitor& monitor, Cache* cache = nullptr);

  static CacheKey key_of(const ScanSource& source, const Reading& reading, const CodeBook& book);

  /// The median distance from a point to its eighth nearest; 0 if there are too few to tell. Where
  /// density varies as it does around a scanner, it is 0.6 of the ninth decile, if that is more.
  double spacing(size_t most_leaves = 64) const;

  /// Writes a point's `transforms::kAttributes` attributes.
  void describe(const io::ScanPoint& point, float* attributes) const;
};

}  // namespace pointveil::data
