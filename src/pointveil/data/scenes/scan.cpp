#include "pointveil/data/scenes/scan.h"

#include "pointveil/transforms/scene.h"

namespace pointveil::data {
namespace {

/// Of its facts, those that training needs.
Json to_index(const ScanSummary& s) {
  std::vector<int64_t> intensities;
  for (const auto& [bin, points] : s.intensities.get())
    intensities.insert(intensities.end(), {bin, points});
  return Json::array({s.facts.points,
                      s.facts.asprs_codes,
                      s.facts.notes,
                      s.usable,
                      s.withheld,
                      s.not_finite,
                      s.codes,
                      s.bounds.min,
                      s.bounds.max,
                      s.white,
                      s.has_returns,
                      s.geometry_hash,
                      s.placed_hash,
                      s.content_hash,
                      s.scales,
                      intensities,
                      s.up.axis,
                      s.facts.has_key_points,
                      s.facts.has_predictions,
                      s.corrected,
                      s.facts.crs.has_value()});
}

ScanSummary from_index(const Json& index) {
  ScanSummary s;
  bool has_crs = false;
  std::vector<int64_t> intensities;
  const auto take = [&](auto&... values) {
    size_t place = 0;
    (index.at(place++).get_to(values), ...);
  };
  take(s.facts.points, s.facts.asprs_codes, s.facts.notes, s.usable, s.withheld, s.not_finite,
       s.codes, s.bounds.min, s.bounds.max, s.white, s.has_returns, s.geometry_hash, s.placed_hash,
       s.content_hash, s.scales, intensities, s.up.axis, s.facts.has_key_points,
       s.facts.has_predictions, s.corrected, has_crs);
  if (has_crs) s.facts.crs.emplace();  // its unit is in the scales
  s.intensities = DiskVector(values_in<IntensityCount>(bytes_of(intensities)));
  return s;
}

}  // namespace

CacheKey Scan::key_of(const ScanSource& source, const ReadOptions& reading,
                      const LabelMap& label_map) {
  // The book decides which points are noise: those that its names say, unless they are classes.
  std::vector<int64_t> spared = label_map.classes;
  const LabelMap by_name{label_map.names};
  std::erase_if(spared, [&](int64_t code) {
    return by_name.meaning_of(code, {.asprs_codes = true}) != Meaning::kNoise;
  });
  return CacheKey::of(source.files,
                      fmt::format("scan {} {} {} {} {}", reading.text(), reading.ground_truth,
                                  label_map.names, spared, source.codes.rules()));
}

Scan Scan::read(const ScanSource& source, const ReadOptions& reading, const LabelMap& label_map,
                Keep keep, const Monitor& monitor, Cache* cache) {
  Scan scan{.path = source.path, .name = source.name};
  const CacheKey key = cache == nullptr ? CacheKey() : key_of(source, reading, label_map);
  if (const std::optional<Cached> entry = cache == nullptr ? std::nullopt : cache->find(key)) {
    scan.summary = from_index(entry->index);
    scan.store = std::make_shared<PointStore>(*entry, scan.summary.usable);
    return scan;
  }

  const std::unique_ptr<io::ScanFile> file = source.open();
  std::optional<CacheDraft> draft;
  for (const bool origin_is_real : {false, true}) {
    SummaryBuilder builder(source.path, file->facts(), reading, source.whole_map(reading),
                           label_map, origin_is_real);
    if (keep != Keep::kSummary) draft.emplace(cache, key);
    file->read([&](std::span<io::ScanPoint> points) {
      if (monitor.stop_requested()) throw Interrupted("stopped while reading");
      const auto usable = builder.add(points);
      if (draft) draft->append({reinterpret_cast<const char*>(usable.data()), usable.size_bytes()});
    });
    if (builder.missed_origin()) continue;
    scan.summary = builder.finish(/*with_sample=*/cache == nullptr && keep != Keep::kStats);
    break;
  }
  if (!draft) return scan;

  PointStore::build(*draft);
  scan.store =
      std::make_shared<PointStore>(draft->finish(to_index(scan.summary)), scan.summary.usable);
  if (keep == Keep::kStats) {
    scan.summary.stats = scan.stats();
    scan.store.reset();
  }
  return scan;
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
