#include "pointveil/data/input_checks.h"

namespace pointveil::data {
namespace {

/// Terrain faces up and is wider than it is high. The limit on the height spares a room's wall.
bool is_upended_terrain(const ScanStats& scan, size_t up) {
  constexpr double kTallerThanRoom = 8;
  constexpr double kTallerThanForest = 100;
  const auto& [spacing, height, roughness, facing, extent] = scan;
  const bool faces_sideways =
      facing[up] > 0.1 && facing[up] > 8 * facing[2] && facing[up] > 4 * facing[1 - up];
  const bool is_standing_sheet =
      facing[up] >= facing[2] && 3 * extent[up] < std::min(extent[2], extent[1 - up]);
  return (faces_sideways && extent[2] > kTallerThanRoom) ||
         (is_standing_sheet && extent[2] > kTallerThanForest);
}

/// It is taller than any training scan, but would be like them with `up` as its vertical.
bool fits_better_upended(const ScanStats& scan, const ScanStats& trained, size_t up) {
  return scan.extent[2] > 1.25 * trained.extent[2] && scan.extent[up] < 1.1 * trained.extent[2] &&
         scan.facing[up] > 1.5 * scan.facing[2] && scan.facing[up] > scan.facing[1 - up] &&
         scan.facing[up] > std::max(0.1, 0.6 * trained.facing[2]);
}

/// The negative log-likelihood of a ratio of lengths. A Cauchy distribution of its logarithm keeps
/// one odd statistic, such as the height of a bare field, from outvoting the others.
double misfit(double ratio) {
  constexpr double kUsualLogRatio = 0.5;
  return std::log1p(std::pow(std::log(ratio) / kUsualLogRatio, 2));
}

}  // namespace

std::optional<size_t> sideways_up_axis(const ScanStats& scan, const ScanStats& trained) {
  for (const size_t up : {1, 0}) {
    if (is_upended_terrain(scan, up) || fits_better_upended(scan, trained, up)) return up;
  }
  return std::nullopt;
}

std::optional<std::string> likelier_unit(const ScanStats& scan, const ScanStats& trained,
                                         double metres) {
  constexpr double kMarginOfEachStatistic = 0.8;
  constexpr double kFarthestSpacing = 2.5;
  if (std::min(scan.spacing, trained.spacing) <= 0) return std::nullopt;
  std::vector<double> ratios;
  for (const auto length : {&ScanStats::spacing, &ScanStats::height, &ScanStats::roughness}) {
    // Made-up surfaces may have no height or roughness at all.
    if (scan.*length > 1e-3 * scan.spacing && trained.*length > 1e-3 * trained.spacing)
      ratios.push_back(scan.*length / trained.*length);
  }
  const auto total_misfit = [&](double scale) {
    double total = 0;
    for (const double ratio : ratios) total += misfit(ratio * scale);
    return total;
  };

  const double margin = kMarginOfEachStatistic * std::max(2., static_cast<double>(ratios.size()));
  double least = total_misfit(1) - margin;
  std::optional<std::string> best;
  for (const auto& [unit, length] :
       {std::pair("m", 1.), {"ft", 0.3048}, {"cm", 0.01}, {"mm", 0.001}}) {
    const double scale = length / metres;
    if (misfit(ratios[0] * scale) > std::min(misfit(kFarthestSpacing), misfit(ratios[0])) ||
        total_misfit(scale) >= least)
      continue;
    least = total_misfit(scale);
    best = unit;
  }
  return best;
}

}  // namespace pointveil::data
