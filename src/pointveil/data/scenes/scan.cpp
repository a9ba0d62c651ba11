#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moments, count, mean, squared_deviations)

namespace {

/// The part of a summary that training needs, in the order of a cache entry's metadata.
auto cached_fields(auto& s, std::vector<int64_t>& intensities, bool& has_crs) {
  return std::tie(s.facts.points, s.facts.asprs_codes, s.facts.notes, s.usable, s.withheld,
                  s.not_finite, s.codes, s.bounds.min, s.bounds.max, s.colour_max, s.has_returns,
                  s.geometry_hash, s.geometry_and_unit_hash, s.content_hash, s.scales, intensities,
                  s.up.axis, s.facts.has_key_points, s.facts.has_predictions, s.corrected, has_crs,
                  s.facts.fields, s.extra_channels);
}

Json to_index(const ScanSummary& s) {
  auto intensities = values_in<int64_t>(bytes_of(s.intensities.get()));
  bool has_crs = s.facts.crs.has_value();
  return cached_fields(s, intensities, has_crs);
}

ScanSummary from_index(const Json& index) {
  ScanSummary s;
  bool has_crs = false;
  std::vector<int64_t> intensities;
  size_t next = 0;
  std::apply([&](auto&... values) { (index.at(next++).get_to(values), ...); },
             cached_fields(s, intensities, has_crs));
  if (has_crs) s.facts.crs.emplace();  // its unit is in the scales
  s.intensities = DiskVector(values_in<IntensityCount>(bytes_of(intensities)));
  return s;
}

/// The column of `table` for each value of the extra channels, where it has one.
std::vector<std::optional<size_t>> extra_columns(const io::Table& table,
                                                 const ReadOptions& reading) {
  std::vector<std::optional<size_t>> columns;
  for (const transforms::Channel& channel : reading.extra_channels) {
    for (const std::vector<std::string>& names : channel.column_names) {
      std::optional<size_t>& column = columns.emplace_back();
      for (size_t i = 0; i < names.size() && !column; ++i)
        column = io::find_column(table, names[i]);
    }
  }
  return columns;
}

}  // namespace

CacheKey Scan::key_of(const ScanSource& source, const ReadOptions& reading,
                      const LabelMap& label_map) {
  // The label map affects which points are dropped: codes named as noise, unless they are classes.
  const LabelMap by_name{label_map.names};
  const std::vector<int64_t> noise_classes = filtered(label_map.classes, [&](int64_t code) {
    return by_name.meaning_of(code, {.asprs_codes = true}) == Meaning::kNoise;
  });
  return CacheKey::of(source.files,
                      fmt::format("scan {} {} {} {} {}", reading.text(), reading.ground_truth,
                                  label_map.names, noise_classes, source.codes.rules()));
}

Scan Scan::read(const ScanSource& source, const ReadOptions& reading, const LabelMap& label_map,
                Keep keep, const Monitor& monitor, Cache* cache) {
  Scan scan{.path = source.path, .name = source.name, .extra_channels = reading.extra_channels};
  const CacheKey key = cache == nullptr ? CacheKey() : key_of(source, reading, label_map);
  if (const std::optional<CacheEntry> entry = cache == nullptr ? std::nullopt : cache->find(key)) {
    scan.summary = from_index(entry->index);
    scan.store = std::make_shared<PointStore>(*entry, scan.summary.usable);
    return scan;
  }

  const std::unique_ptr<io::ScanFile> file = source.open();
  const auto columns = extra_columns(file->table(), reading);
  // A file that lacks the trained label field must not fall back on a field that is an input.
  const bool labels_are_input =
      file->label_column() && std::ranges::count(columns, file->label_column()) > 0;
  std::optional<PointStoreBuilder> store;
  for (const bool origin_is_real : {false, true}) {
    SummaryBuilder builder(source.path, file->facts(), reading, source.combined_map(reading),
                           label_map, origin_is_real);
    if (keep != Keep::kSummary) store.emplace(source.storage, cache, key);
    file->read_with_columns(columns, [&](std::span<io::ScanPoint> points, std::span<float> values) {
      if (monitor.stop_requested()) throw Interrupted("stopped while reading");
      for (io::ScanPoint& point : points.first(labels_are_input ? points.size() : 0))
        point.code = io::kNoCode;
      const auto usable = builder.add(points, values);
      if (store) store->add(usable, values);
    });
    if (builder.missed_origin()) continue;
    const bool with_sample = cache == nullptr && keep != Keep::kStats;
    scan.summary = builder.finish(with_sample, source.storage);
    break;
  }
  if (!store) return scan;

  scan.store = store->finish(to_index(scan.summary));
  if (keep == Keep::kStats) {
    scan.summary.stats = scan.stats();
    scan.store.reset();
  }
  return scan;
}

void Scan::write_attributes(const io::ScanPoint& point, float* attributes) const {
  using namespace transforms;
  for (size_t i = 0; i < 3; ++i) {
    attributes[kRed + i] =
        summary.colour_max > 0
            ? std::clamp(2 * (point.colour[i] / summary.colour_max) - 1, -1.F, 1.F)
            : NAN;
  }
  attributes[kIntensity] = ranks == nullptr ? NAN : (*ranks)(point.intensity);
  const bool has_returns = summary.has_returns && point.returns > 0;
  attributes[kReturnNumber] = has_returns ? static_cast<float>(point.return_number) : NAN;
  attributes[kReturns] = has_returns ? static_cast<float>(point.returns) : NAN;
  if (extra_channels.empty()) return;
  std::ranges::copy(store->extra_values(point, attribute_count() - kAttributes),
                    attributes + kAttributes);
}

}  // namespace pointveil::data
