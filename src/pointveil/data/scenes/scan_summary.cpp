#include "pointveil/data/scenes/scan_summary.h"

#include <bit>

namespace pointveil::data {
namespace {

constexpr int64_t kSampled = 2000;
constexpr size_t kMaxCodes = 65536;

/// Metres in a unit, along each axis.
Vec3 scales_of(const io::ScanFile::Facts& facts, const ReadOptions& reading) {
  const std::string& unit = reading.unit.empty() && !facts.crs ? reading.usual_unit : reading.unit;
  static const std::map<std::string, double> units{
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}, {"us-ft", 1200.0 / 3937}};
  if (const auto found = units.find(unit); found != units.end()) {
    return {found->second, found->second, found->second};
  }
  if (!unit.empty()) throw UsageError("the unit must be m, cm, mm, ft or us-ft, but is '{}'", unit);
  if (facts.points == 0) return {1, 1, 1};
  if (facts.unreadable_crs)
    throw Error(
        "its CRS cannot be read, or gives the unit of heights alone: say what its unit is with "
        "--unit");
  const io::Crs crs = facts.crs.value_or(io::Crs());
  if (!crs.unfit.empty()) {
    throw Error("{} ({}). Reproject it to a map projection, such as UTM", crs.unfit, crs.name);
  }
  return {crs.horizontal, crs.horizontal, crs.vertical};
}

}  // namespace

SummaryBuilder::SummaryBuilder(const Path& path, const io::ScanFile::Facts& facts,
                               const ReadOptions& reading, CodeMap codes, const LabelMap& label_map,
                               bool origin_is_real)
    : summary_{.facts = facts,
               .up = UpAxis::of(path, reading, facts.crs ? std::optional<size_t>(2) : std::nullopt),
               .scales = scales_of(facts, reading)},
      reading_(reading),
      map_(std::move(codes)),
      map_of_corrections_(reading.new_rules()),
      label_map_(label_map),
      no_returns_(summary_.scales[2], origin_is_real) {}

std::span<io::ScanPoint> SummaryBuilder::add(std::span<io::ScanPoint> points) {
  size_t usable = 0;
  for (io::ScanPoint& point : points) {
    point.row = rows_++;
    // A correction was made among the model's codes, and not among those of the file's producer.
    const CodeMap& map = point.corrected ? map_of_corrections_ : map_;
    point.code = reading_.ignore_labels ? io::kNoCode : static_cast<int32_t>(map(point.code));
    hash(point);
    summary_.corrected += point.corrected ? 1 : 0;
    point.xyz = summary_.up.to_z_up(point.xyz);
    if (!is_usable(point)) continue;
    for (size_t axis = 0; axis < 3; ++axis) point.xyz[axis] *= summary_.scales[axis];
    measure(point);
    points[usable++] = point;
  }
  return points.first(usable);
}

bool SummaryBuilder::missed_origin() const { return no_returns_.missed_origin(); }

ScanSummary SummaryBuilder::finish(bool with_sample) {
  for (const auto& [code, tally] : codes_) summary_.codes[code] = tally.points;
  std::vector<IntensityCount> counts;
  for (int64_t bin = 0; bin < std::ssize(intensities_); ++bin) {
    if (intensities_[bin] > 0) counts.push_back({bin, intensities_[bin]});
  }
  summary_.intensities = DiskVector(counts);
  if (with_sample) {
    keep_only_lowest();
    summary_.sample = DiskVector(sample_);
    summary_.lowest = DiskVector(lowest_);
  }
  // Decided for the whole file, so that a dark point in 16 bits stays dark.
  if (brightest_ > 0)
    summary_.white = brightest_ > 255 ? 65535 : has_fractions_ && brightest_ <= 1 ? 1 : 255;
  if (brightest_ > 0 && reading_.colour_bits > 0)
    summary_.white = reading_.colour_bits == 8 ? 255 : 65535;
  summary_.content_hash = hash_combine(summary_.content_hash, summary_.geometry_hash);
  summary_.placed_hash =
      hash_combine(summary_.geometry_hash, hash_bytes(std::as_bytes(std::span(summary_.scales))));
  if (reading_.unit.empty() && reading_.usual_unit.empty()) refuse_degrees();
  return summary_;
}

/// Sums, so that the order of the points does not matter to the geometry's.
void SummaryBuilder::hash(const io::ScanPoint& point) {
  uint64_t place = 0;
  for (const double value : point.xyz) place = hash_combine(place, std::bit_cast<uint64_t>(value));
  summary_.geometry_hash += place;
  uint64_t rest =
      hash_combine(place, uint64_t{point.row} << 32 | static_cast<uint32_t>(point.code));
  for (const float value : {point.colour[0], point.colour[1], point.colour[2], point.intensity}) {
    rest = rest * kGoldenRatio + std::bit_cast<uint32_t>(value);
  }
  summary_.content_hash +=
      hash_combine(rest, point.return_number << 16 | point.returns << 8 | (point.withheld ? 1 : 0));
}

bool SummaryBuilder::is_usable(const io::ScanPoint& point) {
  if (!no_returns_.is_measured(point.xyz)) {
    ++summary_.not_finite;
    return false;
  }
  if (point.withheld) {
    ++summary_.withheld;
    return false;
  }
  const auto [tally, is_new] = codes_.try_emplace(point.code);
  if (is_new) {
    tally->second.is_noise = label_map_.meaning_of(point.code, summary_.facts) == Meaning::kNoise;
  }
  ++tally->second.points;
  if (codes_.size() > kMaxCodes)
    throw Error(
        "its labels have over {} values, so they are not classes: choose others with "
        "--label-field",
        kMaxCodes);
  return !tally->second.is_noise;
}

void SummaryBuilder::measure(const io::ScanPoint& point) {
  if (summary_.usable++ == 0) summary_.bounds = {point.xyz, point.xyz};
  summary_.bounds.include({point.xyz, point.xyz});
  if (std::cmp_less(scramble(point.row) % std::max<int64_t>(1, summary_.facts.points), kSampled))
    sample_.push_back(point.xyz);
  if (point.xyz[2] < ceiling_of_lowest_) lowest_.push_back(point.xyz[2]);
  if (lowest_.size() >= 2 * ScanSummary::kLowestKept) keep_only_lowest();
  if (!std::isnan(point.intensity)) ++intensities_[intensity_bin(point.intensity)];
  for (const float value : point.colour) {
    brightest_ = std::max(brightest_, value);
    has_fractions_ = has_fractions_ || (value > 0 && value < 1);
  }
  summary_.has_returns = summary_.has_returns || point.returns > 1;
}

void SummaryBuilder::keep_only_lowest() {
  if (lowest_.size() <= ScanSummary::kLowestKept) return;
  std::ranges::nth_element(lowest_, lowest_.begin() + ScanSummary::kLowestKept);
  ceiling_of_lowest_ = lowest_[ScanSummary::kLowestKept];
  lowest_.resize(ScanSummary::kLowestKept);
}

/// Without a CRS, degrees show as a scan that is a sliver in the plane beside its height. The
/// height is taken without the outermost points, so that a stray one makes no sliver.
void SummaryBuilder::refuse_degrees() const {
  const auto& [low, high] = summary_.bounds;
  const double across = std::max(high[0] - low[0], high[1] - low[1]);
  const double farthest = std::max({-low[0], high[0], -low[1], high[1]});
  if (sample_.size() <= 10 || farthest > 360 || across == 0) return;
  std::vector<Vec3> by_height = sample_;
  std::ranges::sort(by_height, {}, [](const Vec3& point) { return point[2]; });
  const size_t strays = 1 + by_height.size() / 20;
  if (across < (by_height[by_height.size() - 1 - strays][2] - by_height[strays][2]) / 300)
    throw Error("its x and y look like degrees. Reproject it to a map projection, or give --unit");
}

}  // namespace pointveil::data
