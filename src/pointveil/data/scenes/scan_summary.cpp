#include "pointveil/data/scenes/scan_summary.h"

#include <bit>

namespace pointveil::data {
namespace {

constexpr int64_t kSampleSize = 2000;
constexpr size_t kMaxCodes = 65536;

/// Metres per unit of the file, along each axis.
Vec3 scales_of(const io::ScanFile::Facts& facts, const ReadOptions& reading) {
  const std::string& unit =
      reading.unit.empty() && !facts.crs ? reading.trained_unit : reading.unit;
  static const std::map<std::string, double> units{
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}, {"us-ft", 1200.0 / 3937}};
  if (const auto known = units.find(unit); known != units.end()) {
    return {known->second, known->second, known->second};
  }
  if (!unit.empty()) throw UsageError("the unit must be m, cm, mm, ft or us-ft, but is '{}'", unit);
  if (facts.points == 0) return {1, 1, 1};
  if (facts.unreadable_crs)
    throw Error(
        "its CRS cannot be read, or gives the unit of heights alone: say what its unit is with "
        "--unit");
  const io::Crs crs = facts.crs.value_or(io::Crs());
  crs.check_usable();
  return {crs.horizontal, crs.horizontal, crs.vertical};
}

}  // namespace

void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  const double delta = other.mean - mean;
  const double weight = static_cast<double>(other.count) / static_cast<double>(count + other.count);
  squared_deviations += other.squared_deviations + delta * delta * weight * count;
  mean += delta * weight;
  count += other.count;
}

bool ScanSummary::has(const transforms::Channel& channel) const {
  if (channel.name == "colour") return colour_max > 0;
  if (channel.name == "intensity") return intensities.size() > 1;
  if (channel.name == "returns") return has_returns;
  return channel.compute || extra_channels.contains(channel.name);
}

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
      no_returns_(summary_.scales[2], origin_is_real),
      extra_moments_(reading.extra_channels.size()) {}

std::span<io::ScanPoint> SummaryBuilder::add(std::span<io::ScanPoint> points,
                                             std::span<float> extra_values) {
  const size_t width = points.empty() ? 0 : extra_values.size() / points.size();
  size_t usable = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    io::ScanPoint& point = points[i];
    point.row = rows_++;
    // A corrected label is one of the model's codes, so the training's map does not apply again.
    const CodeMap& map = point.corrected ? map_of_corrections_ : map_;
    point.code = reading_.ignore_labels ? io::kNoCode : static_cast<int32_t>(map(point.code));
    hash(point);
    summary_.corrected += point.corrected ? 1 : 0;
    point.xyz = summary_.up.to_z_up(point.xyz);
    if (!is_usable(point)) continue;
    for (size_t axis = 0; axis < 3; ++axis) point.xyz[axis] *= summary_.scales[axis];
    measure(point);
    if (width > 0) add_extra_values(point, extra_values.subspan(i * width, width));
    points[usable++] = point;
  }
  return points.first(usable);
}

ScanSummary SummaryBuilder::finish(bool with_sample, Storage storage) {
  for (const auto& [code, code_count] : codes_) summary_.codes[code] = code_count.points;
  std::vector<IntensityCount> counts;
  for (int64_t bin = 0; bin < std::ssize(intensities_); ++bin) {
    if (intensities_[bin] > 0) counts.push_back({bin, intensities_[bin]});
  }
  summary_.intensities = DiskVector(counts, storage);
  for (size_t i = 0; const Moments& moments : extra_moments_) {
    if (moments.count > 0) summary_.extra_channels[reading_.extra_channels[i].name] = moments;
    ++i;
  }
  if (with_sample) {
    keep_only_lowest();
    summary_.sample = DiskVector(sample_, storage);
    summary_.lowest = DiskVector(lowest_, storage);
  }
  // The bit depth is inferred for the whole file, so that a dark 16-bit point stays dark.
  if (brightest_ > 0)
    summary_.colour_max = brightest_ > 255 ? 65535 : has_fractions_ && brightest_ <= 1 ? 1 : 255;
  if (brightest_ > 0 && reading_.colour_bits > 0)
    summary_.colour_max = reading_.colour_bits == 8 ? 255 : 65535;
  summary_.content_hash = hash_combine(summary_.content_hash, summary_.geometry_hash);
  summary_.geometry_and_unit_hash =
      hash_combine(summary_.geometry_hash, hash_bytes(std::as_bytes(std::span(summary_.scales))));
  if (reading_.unit.empty() && reading_.trained_unit.empty()) refuse_degrees();
  return summary_;
}

/// The points' hashes are summed, so that the geometry's hash does not depend on their order.
void SummaryBuilder::hash(const io::ScanPoint& point) {
  uint64_t position_hash = 0;
  for (const double value : point.xyz)
    position_hash = hash_combine(position_hash, std::bit_cast<uint64_t>(value));
  summary_.geometry_hash += position_hash;
  uint64_t attribute_hash =
      hash_combine(position_hash, uint64_t{point.row} << 32 | static_cast<uint32_t>(point.code));
  for (const float value : {point.colour[0], point.colour[1], point.colour[2], point.intensity}) {
    attribute_hash = attribute_hash * kGoldenRatio + std::bit_cast<uint32_t>(value);
  }
  summary_.content_hash += hash_combine(
      attribute_hash, point.return_number << 16 | point.returns << 8 | (point.withheld ? 1 : 0));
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
  const auto [code_count, is_new] = codes_.try_emplace(point.code);
  if (is_new) {
    code_count->second.is_noise =
        label_map_.meaning_of(point.code, summary_.facts) == Meaning::kNoise;
  }
  ++code_count->second.points;
  if (codes_.size() > kMaxCodes)
    throw Error(
        "its labels have over {} values, so they are not classes: choose others with "
        "--label-field",
        kMaxCodes);
  return !code_count->second.is_noise;
}

void SummaryBuilder::measure(const io::ScanPoint& point) {
  if (summary_.usable++ == 0) summary_.bounds = {point.xyz, point.xyz};
  summary_.bounds.include({point.xyz, point.xyz});
  if (std::cmp_less(scramble(point.row) % std::max<int64_t>(1, summary_.facts.points), kSampleSize))
    sample_.push_back(point.xyz);
  if (point.xyz[2] < lowest_threshold_) lowest_.push_back(point.xyz[2]);
  if (lowest_.size() >= 2 * ScanSummary::kLowestKept) keep_only_lowest();
  if (!std::isnan(point.intensity)) ++intensities_[intensity_bin(point.intensity)];
  for (const float value : point.colour) {
    brightest_ = std::max(brightest_, value);
    has_fractions_ = has_fractions_ || (value > 0 && value < 1);
  }
  summary_.has_returns = summary_.has_returns || point.returns > 1;
}

void SummaryBuilder::add_extra_values(const io::ScanPoint& point, std::span<float> values) {
  for (size_t i = 0; const transforms::Channel& channel : reading_.extra_channels) {
    const auto columns = values.first(channel.width);
    values = values.subspan(channel.width);
    if (channel.is_normal) {
      const Vec3 normal = summary_.up.to_z_up(Vec3{columns[0], columns[1], columns[2]});
      const double length = std::hypot(normal[0], normal[1], normal[2]);
      std::ranges::transform(normal, columns.begin(), [&](double part) { return part / length; });
    }
    if (!std::ranges::all_of(columns, [](float value) { return std::isfinite(value); })) {
      std::ranges::fill(columns, NAN);
    } else {
      extra_moments_[i].merge({1, columns[0]});
      summary_.content_hash +=
          hash_combine(hash_combine(point.row, i), hash_bytes(std::as_bytes(columns)));
    }
    ++i;
  }
}

void SummaryBuilder::keep_only_lowest() {
  if (lowest_.size() <= ScanSummary::kLowestKept) return;
  std::ranges::nth_element(lowest_, lowest_.begin() + ScanSummary::kLowestKept);
  lowest_threshold_ = lowest_[ScanSummary::kLowestKept];
  lowest_.resize(ScanSummary::kLowestKept);
}

/// Without a CRS, coordinates in degrees show as an xy extent that is tiny beside the height. The
/// height ignores the lowest and highest 5% of the points, so that outliers do not trigger this.
void SummaryBuilder::refuse_degrees() const {
  const auto& [low, high] = summary_.bounds;
  const double xy_extent = std::max(high[0] - low[0], high[1] - low[1]);
  const double farthest = std::max({-low[0], high[0], -low[1], high[1]});
  if (sample_.size() <= 10 || farthest > 360 || xy_extent == 0) return;
  std::vector<Vec3> by_height = sample_;
  std::ranges::sort(by_height, {}, [](const Vec3& point) { return point[2]; });
  const size_t trimmed = 1 + by_height.size() / 20;
  if (xy_extent < (by_height[by_height.size() - 1 - trimmed][2] - by_height[trimmed][2]) / 300)
    throw Error("its x and y look like degrees. Reproject it to a map projection, or give --unit");
}

}  // namespace pointveil::data
