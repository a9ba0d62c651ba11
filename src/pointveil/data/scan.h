#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/data/code_book.h"
#include "pointveil/data/intensity.h"
#include "pointveil/data/point_store.h"

namespace pointveil::data {

/// What the user says of their scans, where the files do not.
struct ScanReading {
  std::string unit;         ///< "m", "cm", "mm", "ft" or "us-ft"; empty for the CRS's, or metres
  std::string label_field;  ///< of PLY files
  int64_t colour_bits = 0;  ///< 8 or 16; 0 to tell from each file's brightest value

  // What a model's training was told, for files without a CRS, and for those with such a field.
  std::string usual_unit, usual_label_field;

  bool ignore_labels = false;  ///< every point is then unlabelled, and so none is noise
};

/// A scan that is not yet open.
struct ScanSource {
  Path path;  ///< or the name of a generated one
  std::function<std::unique_ptr<io::ScanFile>()> open;
};

/// What one pass through a scan finds. Its usable points are those that are finite, and neither
/// withheld nor noise. Lengths are metres.
struct ScanSummary {
  io::ScanFile::Facts facts;
  int64_t usable = 0;
  int64_t withheld = 0;
  int64_t not_finite = 0;
  std::map<int64_t, int64_t> codes;  ///< points of each, noise included
  Bounds bounds;                     ///< these four are of the usable points
  IntensityCounts intensities;
  float white = 0;  ///< the value of full colour; 0 if there is no colour, or it is all zero
  bool has_returns = false;
  std::vector<Vec3> sample;    ///< some two thousand of the usable points
  uint64_t geometry_hash = 0;  ///< of the coordinates as the file has them
  uint64_t placed_hash = 0;    ///< also of their unit
  uint64_t content_hash = 0;   ///< also of labels and attributes
};

/// A scan's summary and, if they are kept, its usable points in metres.
struct Scan {
  Path path;
  ScanSummary summary;
  std::shared_ptr<PointStore> store;
  std::shared_ptr<const IntensityRanks> ranks;  ///< without them, it has no intensity

  enum class Keep : uint8_t { kSummary, kPoints };

  /// An error names the file. `monitor` is only asked whether to stop, on any thread.
  static Scan read(const ScanSource& source, const ScanReading& reading, const CodeBook& book,
                   Keep keep, const Monitor& monitor);

  /// The median distance from a point to its eighth nearest; 0 if there are too few to tell. Where
  /// density varies as it does around a scanner, it is 0.6 of the ninth decile, if that is more.
  double spacing() const;

  /// Writes a point's `transforms::kAttributes` attributes.
  void describe(const io::ScanPoint& point, float* attributes) const;
};

}  // namespace pointveil::data
