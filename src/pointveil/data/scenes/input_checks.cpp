#include "pointveil/data/scenes/input_checks.h"

namespace pointveil::data {
namespace {

/// Terrain faces up and is wider than it is high. The limit on the size spares a room's wall.
bool is_upended_terrain(const ScanStats& scan, size_t up) {
  constexpr double kTallerThanRoom = 8;
  constexpr double kTallerThanForest = 100;
  const auto& [spacing, height, roughness, facing, extent] = scan;
  const bool faces_sideways =
      facing[up] > 0.03 && facing[up] > 8 * facing[2] && facing[up] > 4 * facing[1 - up];
  const bool is_sheet = 3 * extent[up] < std::min(extent[2], extent[1 - up]);
  if (extent[2] > kTallerThanForest && is_sheet && facing[up] >= facing[2]) return true;
  return std::min(extent[2], extent[1 - up]) > kTallerThanRoom &&
         (faces_sideways || (is_sheet && facing[up] > 2 * facing[2]));
}

/// It is taller than any training scan, but would be like them with `up` as its vertical.
bool fits_better_upended(const ScanStats& scan, const ScanStats& trained, size_t up) {
  return scan.extent[2] > 1.25 * trained.extent[2] && scan.extent[up] < 1.1 * trained.extent[2] &&
         scan.facing[up] > 1.5 * scan.facing[2] && scan.facing[up] > scan.facing[1 - up] &&
         scan.facing[up] > std::max(0.1, 0.6 * trained.facing[2]);
}

/// The negative log-likelihood of a ratio of lengths. A Cauchy distribution of its logarithm keeps
/// one odd statistic, such as the height of a bare field, from outvoting the others.
double misfit(double ratio, double usual_log_ratio) {
  return std::log1p(std::pow(std::log(ratio) / usual_log_ratio, 2));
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
  constexpr double kMargin = 2;  // more than the spacing alone gives for feet
  constexpr double kMarginOfSpacing = 1;
  constexpr double kSpread = 0.5;
  constexpr double kSpreadOfHeights = 1;  // they differ most from place to place
  if (std::min(scan.spacing, trained.spacing) <= 0) return std::nullopt;
  // How much better a statistic fits once the scan is scaled.
  const auto gain = [&](double ScanStats::* length, double spread, double scale) {
    // Made-up surfaces may have no height or roughness at all.
    if (scan.*length < 1e-3 * scan.spacing || trained.*length < 1e-3 * trained.spacing) return 0.;
    const double ratio = scan.*length / trained.*length;
    return misfit(ratio, spread) - misfit(ratio * scale, spread);
  };

  double most = kMargin;
  std::optional<std::string> best;
  for (const auto& [unit, length] :
       {std::pair("m", 1.), {"ft", 0.3048}, {"cm", 0.01}, {"mm", 0.001}}) {
    const double scale = length / metres;
    const double of_spacing = gain(&ScanStats::spacing, kSpread, scale);
    const double total = of_spacing + gain(&ScanStats::roughness, kSpread, scale) +
                         gain(&ScanStats::height, kSpreadOfHeights, scale);
    if (of_spacing < kMarginOfSpacing || total <= most) continue;
    most = total;
    best = unit;
  }
  return best;
}

}  // namespace pointveil::data
