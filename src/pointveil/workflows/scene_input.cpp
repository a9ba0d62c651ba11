#include "pointveil/workflows/scene_input.h"

#include <numeric>

#include "pointveil/run/pretrained.h"
#include "pointveil/workflows/scene_checks.h"

namespace pointveil {
namespace {

using data::Scan;

/// A voxel then holds one or two points of a surface: 0.3 m for an airborne survey of 25 points a
/// square metre.
constexpr double kVoxelsPerSpacing = 0.8;

}  // namespace

std::vector<size_t> places_to_measure(const std::vector<Scan>& scans) {
  std::vector<size_t> places(scans.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](size_t i) { return scans[i].summary.geometry_hash; });
  places.resize(std::min(kMaxScansMeasured, places.size()));
  return places;
}

std::vector<Scan> scans_to_measure(const std::vector<Scan>& scans) {
  std::vector<Scan> some;
  for (const size_t place : places_to_measure(scans)) some.push_back(scans[place]);
  return some;
}

void measure_scans(const std::vector<Scan>& scans, bool plain, Config& config, Monitor& monitor) {
  const bool is_new = !config.data.contains("hash");
  std::vector<data::ScanStats> all;
  std::multimap<double, Path> by_spacing;
  const std::vector<Scan> measured = scans_to_measure(scans);
  for (const Scan& scan : measured) {
    const data::ScanStats& stats = all.emplace_back(scan.stats());
    if (plain && is_new) refuse_sideways(scan, stats, {}, config.reading());
    if (stats.spacing > 0) by_spacing.emplace(stats.spacing, scan.path);
  }
  if (plain && is_new) refuse_mixed_units(measured, all, config.reading());
  config.set_scan_stats(data::ScanStats::typical(all));
  if (by_spacing.empty()) return;
  const auto& [least, densest] = *by_spacing.begin();
  const auto& [most, sparsest] = *by_spacing.rbegin();
  if (most > 10 * least) {
    monitor.note(
        fmt::format("Points are {:.2g} m apart in {} and {:.2g} m in {}: do the units differ?",
                    least, densest.string(), most, sparsest.string()));
  }
}

void settle_input(const std::vector<Scan>& scans, Config& config, Monitor& monitor) {
  const double spacing = config.data["spacing"];
  Json& input = config.settings["input"];
  std::vector<std::string> used{"geometry"};
  const auto settle = [&](const std::string& field, bool usable, const auto& has) {
    input[field] =
        input[field] == true && usable && std::ranges::any_of(scans, has, &Scan::summary);
    if (input[field] == true) used.push_back(field);
  };
  settle("colour", true, [](const auto& summary) { return summary.white > 0; });
  settle("intensity", input["features"] != "paper",
         [](const auto& summary) { return summary.intensities.size() > 1; });
  settle("returns", input["features"] == "local",
         [](const auto& summary) { return summary.has_returns; });

  if (config.data.contains("pretrained"))
    adapt_input(config.data["pretrained"], spacing, input, monitor);
  if (input["voxel"] == 0) {
    if (spacing == 0)
      throw Error("there are too few points to measure their spacing: set input.voxel");
    input["voxel"] = two_digits(kVoxelsPerSpacing * spacing);
  }
  monitor.note(fmt::format("Points are {} m apart. Using voxels of {} m, and {}.", spacing,
                           input["voxel"].get<double>(), fmt::join(used, ", ")));
}

}  // namespace pointveil
