#include "pointveil/data/scenes/input_checks.h"

namespace pointveil::data {
namespace {

/// Terrain faces up and is wider than it is high. The minimum size excludes a room's wall.
bool is_sideways_terrain(const ScanStats& scan, size_t up) {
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

/// Whether it is taller than any training scan, but would resemble them with `up` as its vertical.
bool fits_better_sideways(const ScanStats& scan, const ScanStats& trained, size_t up) {
  return scan.extent[2] > 1.25 * trained.extent[2] && scan.extent[up] < 1.1 * trained.extent[2] &&
         scan.facing[up] > 1.5 * scan.facing[2] && scan.facing[up] > scan.facing[1 - up] &&
         scan.facing[up] > std::max(0.1, 0.6 * trained.facing[2]);
}

/// The negative log-likelihood of a ratio of lengths, under a Cauchy distribution of its logarithm.
/// The heavy tails keep one odd statistic, such as the height of a bare field, from dominating.
double cauchy_nll(double ratio, double spread) {
  return std::log1p(std::pow(std::log(ratio) / spread, 2));
}

}  // namespace

std::optional<size_t> sideways_up_axis(const ScanStats& scan, const ScanStats& trained) {
  for (const size_t up : {1, 0}) {
    if (is_sideways_terrain(scan, up) || fits_better_sideways(scan, trained, up)) return up;
  }
  return std::nullopt;
}

std::optional<std::string> likelier_unit(const ScanStats& scan, const ScanStats& trained,
                                         double metres) {
  constexpr double kMinGain = 2;  // more than the spacing alone gains for feet
  constexpr double kMinSpacingGain = 1;
  constexpr double kSpread = 0.5;
  constexpr double kHeightSpread = 1;  // heights vary most from place to place
  if (std::min(scan.spacing, trained.spacing) <= 0) return std::nullopt;
  // How much better a statistic fits once the scan is scaled.
  const auto gain = [&](double ScanStats::* length, double spread, double scale) {
    // Synthetic surfaces may have no height or roughness at all.
    if (scan.*length < 1e-3 * scan.spacing || trained.*length < 1e-3 * trained.spacing) return 0.;
    const double ratio = scan.*length / trained.*length;
    return cauchy_nll(ratio, spread) - cauchy_nll(ratio * scale, spread);
  };

  double best_gain = kMinGain;
  std::optional<std::string> best;
  for (const auto& [unit, length] :
       {std::pair("m", 1.), {"ft", 0.3048}, {"cm", 0.01}, {"mm", 0.001}}) {
    const double scale = length / metres;
    const double spacing_gain = gain(&ScanStats::spacing, kSpread, scale);
    const double total = spacing_gain + gain(&ScanStats::roughness, kSpread, scale) +
                         gain(&ScanStats::height, kHeightSpread, scale);
    if (spacing_gain < kMinSpacingGain || total <= best_gain) continue;
    best_gain = total;
    best = unit;
  }
  return best;
}

}  // namespace pointveil::data
