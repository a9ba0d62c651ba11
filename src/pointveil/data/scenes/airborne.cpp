#include "pointveil/data/scenes/airborne.h"

#include <fmt/format.h>

namespace pointveil::data {
namespace {

double wall_share(const ScanStats& scan) { return scan.facing[0] + scan.facing[1]; }

/// Density falls with the distance from a scanner on the ground. The facades of a city make an
/// airborne scan uneven too, but that is taller than a sweep, and sparser than a tripod's scan.
bool surrounds_scanner(const ScanStats& scan) {
  constexpr double kMaxHeightOfSweep = 15;
  constexpr double kMinDensityOfTripod = 500;
  if (scan.extent[2] > kMaxHeightOfSweep)
    return scan.density > kMinDensityOfTripod && scan.unevenness > 15;
  const bool is_like_street = scan.spacing < 0.45 && wall_share(scan) > 0.05;
  return scan.unevenness > (is_like_street ? 8 : 25);
}

}  // namespace

std::optional<std::string> why_not_airborne(const ScanStats& scan) {
  constexpr double kMaxWidthOfRoom = 20;
  constexpr double kMaxSpacingFromGround = 0.15;  // about 110 points a square metre
  constexpr double kMaxWallShare = 0.2;
  if (scan.spacing <= 0) return std::nullopt;
  const bool is_close_range = scan.spacing < kMaxSpacingFromGround;
  if (const double width = std::max(scan.extent[0], scan.extent[1]);
      is_close_range && width < kMaxWidthOfRoom) {
    return fmt::format("it is {:.2g} m wide with points {:.2g} m apart, like a room or an object",
                       width, scan.spacing);
  }
  if (const double walls = wall_share(scan); is_close_range && walls > kMaxWallShare) {
    return fmt::format(
        "{:.0f}% of its points lie on walls, as in a scan from the ground or indoors", 100 * walls);
  }
  if (surrounds_scanner(scan)) {
    return fmt::format(
        "some parts of it are {:.0f} times as dense as others, as around a scanner on the ground",
        scan.unevenness);
  }
  return std::nullopt;
}

}  // namespace pointveil::data
