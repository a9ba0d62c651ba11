#include "pointveil/workflows/scene_input.h"

#include "pointveil/workflows/pretrained.h"

namespace pointveil {
namespace {

using data::Scan;

/// A voxel then holds one or two points of a surface: 0.3 m for an airborne survey of 25 points a
/// square metre.
constexpr double kVoxelsPerSpacing = 0.8;

}  // namespace

double spacing_of(const std::vector<Scan>& scans, Monitor& monitor) {
  std::vector<std::pair<double, Path>> measured;
  for (const Scan& scan : std::span(scans).first(std::min(kMostScansMeasured, scans.size()))) {
    if (const double spacing = scan.spacing(); spacing > 0)
      measured.emplace_back(spacing, scan.path);
  }
  if (measured.empty()) return 0;
  std::ranges::sort(measured);
  if (measured.back().first > 10 * measured.front().first) {
    monitor.note(
        fmt::format("Points are {:.2g} m apart in {} and {:.2g} m in {}: do the units differ?",
                    measured.front().first, measured.front().second.string(), measured.back().first,
                    measured.back().second.string()));
  }
  return two_digits(measured[measured.size() / 2].first);
}

void settle_input(const std::vector<Scan>& scans, double spacing, Config& config,
                  Monitor& monitor) {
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
