#pragma once

#include <map>

#include "pointveil/core/hash.h"
#include "pointveil/data/cache/disk_vector.h"
#include "pointveil/data/labels/label_map.h"
#include "pointveil/data/read_options.h"
#include "pointveil/data/scenes/intensity.h"
#include "pointveil/data/scenes/no_returns.h"
#include "pointveil/data/scenes/scan_stats.h"
#include "pointveil/data/up_axis.h"

namespace pointveil::data {

/// What one pass through a scan finds. Its usable points are those that are measured, and neither
/// withheld nor noise. Lengths are metres, with z up.
struct ScanSummary {
  static constexpr size_t kLowestKept = 2000;

  io::ScanFile::Facts facts;
  int64_t usable = 0;
  int64_t withheld = 0;
  int64_t corrected = 0;             ///< since `predict` labelled them
  int64_t not_finite = 0;            ///< also those that stand for no return or no data
  std::map<int64_t, int64_t> codes;  ///< points of each, noise included
  UpAxis up;
  Vec3 scales{1, 1, 1};  ///< metres in the file's unit, along each axis
  Bounds bounds;         ///< these four are of the usable points
  DiskVector<IntensityCount> intensities;
  float white = 0;  ///< the value of full colour; 0 if there is no colour, or it is all zero
  bool has_returns = false;
  std::optional<ScanStats> stats;  ///< if they were asked for
  DiskVector<Vec3> sample;         ///< some two thousand of the usable points; none in the cache
  DiskVector<double> lowest;       ///< the `kLowestKept` lowest heights; none in the cache
  uint64_t geometry_hash = 0;      ///< of the coordinates as the file has them
  uint64_t placed_hash = 0;        ///< also of their unit
  uint64_t content_hash = 0;       ///< also of labels and attributes

  /// A sampling key made from the seed and the points, so copies of a scan share it.
  uint64_t lot(int64_t seed) const { return hash_combine(scramble(seed), geometry_hash); }
};

/// Builds a summary from a stream of points.
class SummaryBuilder {
 public:
  /// `codes` is applied to each point's code. `origin_is_real` is as for `NoReturns`.
  SummaryBuilder(const Path& path, const io::ScanFile::Facts& facts, const ReadOptions& reading,
                 CodeMap codes, const LabelMap& label_map, bool origin_is_real);

  /// Numbers, rotates and scales the points, and returns the usable ones, moved to the front.
  std::span<io::ScanPoint> add(std::span<io::ScanPoint> points);

  /// Whether points were left out for lying at 0 0 0, though they turn out to be real.
  bool missed_origin() const;

  ScanSummary finish(bool with_sample);

 private:
  struct Tally {
    bool is_noise = false;
    int64_t points = 0;
  };

  void hash(const io::ScanPoint& point);
  bool is_usable(const io::ScanPoint& point);
  void measure(const io::ScanPoint& point);
  void keep_only_lowest();
  void refuse_degrees() const;

  ScanSummary summary_;
  const ReadOptions& reading_;
  CodeMap map_, map_of_corrections_;
  const LabelMap& label_map_;
  NoReturns no_returns_;
  uint32_t rows_ = 0;
  std::map<int32_t, Tally> codes_;
  std::vector<int64_t> intensities_ = std::vector<int64_t>(1 << 16);
  std::vector<Vec3> sample_;
  std::vector<double> lowest_;
  double ceiling_of_lowest_ = INFINITY;
  float brightest_ = 0;
  bool has_fractions_ = false;
};

}  // namespace pointveil::data
