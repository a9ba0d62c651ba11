#include "pointveil/data/scenes/measure_scans.h"

#include <numeric>

#include "pointveil/data/scenes/scan_checks.h"

namespace pointveil::data {

std::vector<size_t> indices_to_measure(const std::vector<Scan>& scans) {
  constexpr size_t kMaxScansMeasured = 64;
  std::vector<size_t> indices(scans.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](size_t i) { return scans[i].summary.geometry_hash; });
  indices.resize(std::min(kMaxScansMeasured, indices.size()));
  return indices;
}

std::vector<Scan> scans_to_measure(const std::vector<Scan>& scans) {
  return transformed(indices_to_measure(scans), [&](size_t i) { return scans[i]; });
}

void measure_scans(const std::vector<Scan>& scans, const ReadOptions& reading, bool check,
                   DataStats& stats, Monitor& monitor) {
  for (const Scan& scan : scans) {
    for (const transforms::Channel& channel : transforms::standard_channels()) {
      if (scan.summary.has(channel)) stats.channels.try_emplace(channel.name);
    }
    for (const auto& [name, moments] : scan.summary.extra_channels)
      stats.channels[name].merge(moments);
    for (const std::string& field : scan.summary.facts.fields)
      stats.field_names.insert(lower_case(field));
  }
  const std::vector<Scan> measured = scans_to_measure(scans);
  std::vector<ScanStats> each;
  std::multimap<double, Path> by_spacing;
  for (const Scan& scan : measured) {
    each.push_back(scan.stats());
    if (check) refuse_sideways(scan, each.back(), {}, reading);
    if (each.back().spacing > 0) by_spacing.emplace(each.back().spacing, scan.path);
  }
  if (check) refuse_mixed_units(measured, each, reading);
  ScanStats& typical = stats.scans = ScanStats::typical(each);
  for (double* value : {&typical.spacing, &typical.height, &typical.roughness, &typical.facing[2],
                        &typical.extent[2]})
    *value = two_digits(*value);

  if (by_spacing.empty()) return;
  const auto& [min_spacing, densest] = *by_spacing.begin();
  const auto& [max_spacing, sparsest] = *by_spacing.rbegin();
  if (max_spacing > 10 * min_spacing) {
    monitor.note(
        fmt::format("Points are {:.2g} m apart in {} and {:.2g} m in {}: do the units differ?",
                    min_spacing, densest.string(), max_spacing, sparsest.string()));
  }
}

}  // namespace pointveil::data
