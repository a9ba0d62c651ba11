#include "pointveil/data/scan.h"

#include <bit>

#include "pointveil/core/hash.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::data {
namespace {

constexpr int64_t kSampled = 2000;
constexpr size_t kMostCodes = 65536;

/// Metres in a unit, along each axis.
Vec3 scales_of(const io::ScanFile::Facts& facts, const Reading& reading) {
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

/// Without a CRS, degrees show as a scan that is a sliver in the plane beside its height.
void refuse_degrees(const ScanSummary& summary) {
  const auto& [low, high] = summary.bounds;
  const double across = std::max(high[0] - low[0], high[1] - low[1]);
  const double farthest = std::max({-low[0], high[0], -low[1], high[1]});
  if (summary.usable > 10 && farthest <= 360 && across > 0 && across < (high[2] - low[2]) / 300) {
    throw Error("its x and y look like degrees. Reproject it to a map projection, or give --unit");
  }
}

/// Builds a summary from a stream of points.
class Surveyor {
 public:
  Surveyor(const io::ScanFile::Facts& facts, const Reading& reading, const CodeBook& book)
      : summary_{.facts = facts, .scales = scales_of(facts, reading)},
        reading_(reading),
        book_(book) {}

  /// Numbers and scales the points, and returns the usable ones, moved to the front.
  std::span<io::ScanPoint> add(std::span<io::ScanPoint> points) {
    size_t usable = 0;
    for (io::ScanPoint& point : points) {
      point.row = rows_++;
      if (reading_.ignore_labels) point.code = io::kNoCode;
      hash(point);
      if (!is_usable(point)) continue;
      for (size_t axis = 0; axis < 3; ++axis) point.xyz[axis] *= summary_.scales[axis];
      measure(point);
      points[usable++] = point;
    }
    return points.first(usable);
  }

  ScanSummary finish(bool with_sample) {
    for (const auto& [code, tally] : codes_) summary_.codes[code] = tally.points;
    std::vector<IntensityCount> counts;
    for (int64_t bin = 0; bin < std::ssize(intensities_); ++bin) {
      if (intensities_[bin] > 0) counts.push_back({bin, intensities_[bin]});
    }
    summary_.intensities = Shelved(counts);
    if (with_sample) summary_.sample = Shelved(sample_);
    // Decided for the whole file, so that a dark point in 16 bits stays dark.
    if (brightest_ > 0)
      summary_.white = brightest_ > 255 ? 65535 : has_fractions_ && brightest_ <= 1 ? 1 : 255;
    if (brightest_ > 0 && reading_.colour_bits > 0)
      summary_.white = reading_.colour_bits == 8 ? 255 : 65535;
    summary_.content_hash = hash_combine(summary_.content_hash, summary_.geometry_hash);
    summary_.placed_hash =
        hash_combine(summary_.geometry_hash, hash_bytes(std::as_bytes(std::span(summary_.scales))));
    if (reading_.unit.empty() && reading_.usual_unit.empty()) refuse_degrees(summary_);
    return summary_;
  }

 private:
  struct Tally {
    bool is_noise = false;
    int64_t points = 0;
  };

  /// Sums, so that the order of the points does not matter to the geometry's.
  void hash(const io::ScanPoint& point) {
    uint64_t place = 0;
    for (const double value : point.xyz)
      place = hash_combine(place, std::bit_cast<uint64_t>(value));
    summary_.geometry_hash += place;
    uint64_t rest =
        hash_combine(place, uint64_t{point.row} << 32 | static_cast<uint32_t>(point.code));
    for (const float value : {point.colour[0], point.colour[1], point.colour[2], point.intensity}) {
      rest = rest * kGoldenRatio + std::bit_cast<uint32_t>(value);
    }
    summary_.content_hash += hash_combine(
        rest, point.return_number << 16 | point.returns << 8 | (point.withheld ? 1 : 0));
  }

  bool is_usable(const io::ScanPoint& point) {
    if (!std::isfinite(point.xyz[0] + point.xyz[1] + point.xyz[2])) {
      ++summary_.not_finite;
      return false;
    }
    if (point.withheld) {
      ++summary_.withheld;
      return false;
    }
    const auto [tally, is_new] = codes_.try_emplace(point.code);
    if (is_new) {
      tally->second.is_noise =
          book_.meaning_of(point.code, summary_.facts.asprs_codes) == Meaning::kNoise;
    }
    ++tally->second.points;
    if (codes_.size() > kMostCodes)
      throw Error(
          "its labels have over {} values, so they are not classes: choose others with "
          "--label-field",
          kMostCodes);
    return !tally->second.is_noise;
  }

  void measure(const io::ScanPoint& point) {
    if (summary_.usable++ == 0) summary_.bounds = {point.xyz, point.xyz};
    summary_.bounds.include({point.xyz, point.xyz});
    if (std::cmp_less(scramble(point.row) % std::max<int64_t>(1, summary_.facts.points), kSampled))
      sample_.push_back(point.xyz);
    if (!std::isnan(point.intensity)) ++intensities_[intensity_bin(point.intensity)];
    for (const float value : point.colour) {
      brightest_ = std::max(brightest_, value);
      has_fractions_ = has_fractions_ || (value > 0 && value < 1);
    }
    summary_.has_returns = summary_.has_returns || point.returns > 1;
  }

  ScanSummary summary_;
  const Reading& reading_;
  const CodeBook& book_;
  uint32_t rows_ = 0;
  std::map<int32_t, Tally> codes_;
  std::vector<int64_t> intensities_ = std::vector<int64_t>(1 << 16);
  std::vector<Vec3> sample_;
  float brightest_ = 0;
  bool has_fractions_ = false;
};

/// Of its facts, those that training needs.
Json to_index(const ScanSummary& s) {
  std::vector<int64_t> intensities;
  for (const auto& [bin, points] : s.intensities.get())
    intensities.insert(intensities.end(), {bin, points});
  return Json::array({s.facts.points, s.facts.asprs_codes, s.facts.notes, s.usable, s.withheld,
                      s.not_finite, s.codes, s.bounds.min, s.bounds.max, s.white, s.has_returns,
                      s.geometry_hash, s.placed_hash, s.content_hash, s.scales, intensities});
}

ScanSummary from_index(const Json& index) {
  ScanSummary s;
  std::vector<int64_t> intensities;
  const auto take = [&](auto&... values) {
    size_t place = 0;
    (index.at(place++).get_to(values), ...);
  };
  take(s.facts.points, s.facts.asprs_codes, s.facts.notes, s.usable, s.withheld, s.not_finite,
       s.codes, s.bounds.min, s.bounds.max, s.white, s.has_returns, s.geometry_hash, s.placed_hash,
       s.content_hash, s.scales, intensities);
  s.intensities = Shelved(values_in<IntensityCount>(bytes_of(intensities)));
  return s;
}

}  // namespace

CacheKey Scan::key_of(const ScanSource& source, const Reading& reading, const CodeBook& book) {
  // The book decides which points are noise: those that its names say, unless they are classes.
  std::vector<int64_t> spared = book.classes;
  const CodeBook by_name{book.names};
  std::erase_if(spared, [&](int64_t code) {
    return by_name.meaning_of(code, /*asprs=*/true) != Meaning::kNoise;
  });
  return CacheKey::of(source.files,
                      fmt::format("scan {} {} {}", reading.text(), book.names, spared));
}

Scan Scan::read(const ScanSource& source, const Reading& reading, const CodeBook& book, Keep keep,
                const Monitor& monitor, Cache* cache) {
  Scan scan{.path = source.path, .name = source.name};
  const CacheKey key = cache == nullptr ? CacheKey() : key_of(source, reading, book);
  if (const std::optional<Cached> entry = cache == nullptr ? std::nullopt : cache->find(key)) {
    scan.summary = from_index(entry->index);
    scan.store = std::make_shared<PointStore>(*entry, scan.summary.usable);
    return scan;
  }

  const std::unique_ptr<io::ScanFile> file = source.open();
  Surveyor surveyor(file->facts(), reading, book);
  std::optional<CacheDraft> draft;
  if (keep != Keep::kSummary) draft.emplace(cache, key);
  file->read([&](std::span<io::ScanPoint> points) {
    if (monitor.stop_requested()) throw Interrupted("stopped while reading");
    const auto usable = surveyor.add(points);
    if (draft) draft->append({reinterpret_cast<const char*>(usable.data()), usable.size_bytes()});
  });
  scan.summary = surveyor.finish(/*with_sample=*/cache == nullptr && keep != Keep::kSpacing);
  if (!draft) return scan;

  PointStore::build(*draft);
  scan.store =
      std::make_shared<PointStore>(draft->finish(to_index(scan.summary)), scan.summary.usable);
  if (keep == Keep::kSpacing) {
    scan.summary.spacing = scan.spacing(/*most_leaves=*/8);
    scan.store.reset();
  }
  return scan;
}

double Scan::spacing(size_t most_leaves) const {
  constexpr int64_t kNeighbour = 8;
  std::vector<PointStore::Points> leaves;
  store->for_each_leaf(Area::of(summary.bounds), [&](auto leaf) { leaves.push_back(leaf); });

  std::vector<Tensor> distances{at::empty({0})};
  const size_t count = std::min(most_leaves, leaves.size());
  for (size_t i = 0; i < count; ++i) {
    const PointStore::Points leaf = leaves[i * leaves.size() / count];
    std::vector<double> values;
    for (const io::ScanPoint& point : leaf)
      values.insert(values.end(), point.xyz.begin(), point.xyz.end());
    // Copies of a point, as merged exports have, say nothing of the spacing.
    const Tensor distinct = std::get<0>(at::unique_dim(at::tensor(values).view({-1, 3}), 0));
    if (distinct.size(0) <= kNeighbour) continue;
    const Tensor xyz = PointCloud::from_coordinates(distinct.contiguous()).xyz;
    distances.push_back(
        ops::nearest_neighbours(xyz.slice(0, 0, xyz.size(0), 4), xyz, kNeighbour + 1)
            .squared_distances.select(1, kNeighbour));
  }
  store->release();
  if (distances.size() == 1) return 0;
  const Tensor all = at::cat(distances).sqrt();
  return std::max(all.median().item<double>(), 0.6 * all.quantile(0.9).item<double>());
}

void Scan::describe(const io::ScanPoint& point, float* attributes) const {
  using namespace transforms;
  for (size_t i = 0; i < 3; ++i) {
    attributes[kRed + i] =
        summary.white > 0 ? std::clamp(2 * (point.colour[i] / summary.white) - 1, -1.F, 1.F) : NAN;
  }
  attributes[kIntensity] = ranks == nullptr ? NAN : (*ranks)(point.intensity);
  const bool has_returns = summary.has_returns && point.returns > 0;
  attributes[kReturnNumber] = has_returns ? static_cast<float>(point.return_number) : NAN;
  attributes[kReturns] = has_returns ? static_cast<float>(point.returns) : NAN;
}

}  // namespace pointveil::data
