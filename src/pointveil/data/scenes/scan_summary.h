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

/// The count, mean and variance of a stream of values.
struct Moments {
  int64_t count = 0;
  double mean = 0;
  double squared_deviations = 0;  ///< Their sum, about the mean.

  /// Chan's parallel update. A single value is `{1, value}`.
  void merge(const Moments& other);
  double deviation() const { return count == 0 ? 0 : std::sqrt(squared_deviations / count); }
};

/// The statistics of one pass through a scan. Its usable points are those that are real
/// measurements, and neither withheld nor noise. Lengths are in metres, with z up.
struct ScanSummary {
  static constexpr size_t kLowestKept = 2000;

  io::ScanFile::Facts facts;
  int64_t usable = 0;
  int64_t withheld = 0;
  int64_t corrected = 0;   ///< The points whose labels were edited after `predict` wrote them.
  int64_t not_finite = 0;  ///< It includes the placeholders for no return and for no data.
  std::map<int64_t, int64_t> codes;  ///< The number of points with each code, noise included.
  UpAxis up;
  Vec3 scales{1, 1, 1};  ///< Metres per unit of the file, along each axis.

  // These describe the usable points.
  Bounds bounds;
  DiskVector<IntensityCount> intensities;
  float colour_max = 0;  ///< The value of full colour, or 0 if colour is absent or all zero.
  bool has_returns = false;
  std::map<std::string, Moments> extra_channels;  ///< The moments of each one's first column.
  std::optional<ScanStats> stats;                 ///< They are present if they were asked for.
  DiskVector<Vec3> sample;    ///< About 2,000 random points. They are not cached.
  DiskVector<double> lowest;  ///< The `kLowestKept` lowest heights. They are not cached.

  uint64_t geometry_hash = 0;           ///< A hash of the coordinates as the file has them.
  uint64_t geometry_and_unit_hash = 0;  ///< A hash of the coordinates and their unit.
  uint64_t content_hash = 0;            ///< A hash of the coordinates, labels and attributes.

  /// A sampling key made from the seed and the points, so copies of a scan share it.
  uint64_t sampling_key(int64_t seed) const { return hash_combine(scramble(seed), geometry_hash); }

  /// Whether the scan supplies this channel. An extra one counts only if it was read.
  bool has(const transforms::Channel& channel) const;
};

/// Builds a summary from a stream of points.
class SummaryBuilder {
 public:
  /// `codes` is applied to each point's code. `origin_is_real` is as for `NoReturns`.
  SummaryBuilder(const Path& path, const io::ScanFile::Facts& facts, const ReadOptions& reading,
                 CodeMap codes, const LabelMap& label_map, bool origin_is_real);

  /// Numbers the points, converts them to metres with z up, and returns the usable ones, moved to
  /// the front. `extra_values` is row-major [points, width]. Its rows stay in place, with normals
  /// rotated and of unit length, and with NaN for whatever is not finite.
  std::span<io::ScanPoint> add(std::span<io::ScanPoint> points, std::span<float> extra_values = {});

  /// Whether points at 0 0 0 were left out, but turn out to be real.
  bool missed_origin() const { return no_returns_.missed_origin(); }

  ScanSummary finish(bool with_sample, Storage storage);

 private:
  struct CodeCount {
    bool is_noise = false;
    int64_t points = 0;
  };

  void hash(const io::ScanPoint& point);
  bool is_usable(const io::ScanPoint& point);
  void measure(const io::ScanPoint& point);
  void add_extra_values(const io::ScanPoint& point, std::span<float> values);
  void keep_only_lowest();
  void refuse_degrees() const;

  ScanSummary summary_;
  const ReadOptions& reading_;
  CodeMap map_, map_of_corrections_;
  const LabelMap& label_map_;
  NoReturns no_returns_;
  uint32_t rows_ = 0;
  std::map<int32_t, CodeCount> codes_;
  std::vector<int64_t> intensities_ = std::vector<int64_t>(1 << 16);
  std::vector<Moments> extra_moments_;
  std::vector<Vec3> sample_;
  std::vector<double> lowest_;
  double lowest_threshold_ = INFINITY;
  float brightest_ = 0;
  bool has_fractions_ = false;
};

}  // namespace pointveil::data
