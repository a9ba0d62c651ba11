#include "pointveil/data/scenes/airborne.h"

#include <fmt/format.h>

namespace pointveil::data {

std::optional<std::string> why_not_airborne(const ScanStats& scan) {
  constexpr double kMaxWidthOfRoom = 20;
  constexpr double kMaxSpacingFromGround = 0.15;  // about 110 points a square metre
  constexpr double kMaxWallShare = 0.2;
  constexpr double kMaxUnevenness = 15;
  if (scan.spacing <= 0) return std::nullopt;
  const bool is_close_range = scan.spacing < kMaxSpacingFromGround;
  if (const double width = std::max(scan.extent[0], scan.extent[1]);
      is_close_range && width < kMaxWidthOfRoom) {
    return fmt::format("it is {:.2g} m wide with points {:.2g} m apart, like a room or an object",
                       width, scan.spacing);
  }
  if (const double walls = scan.facing[0] + scan.facing[1];
      is_close_range && walls > kMaxWallShare) {
    return fmt::format(
        "{:.0f}% of its points lie on walls, as in a scan from the ground or indoors", 100 * walls);
  }
  if (scan.unevenness > kMaxUnevenness && scan.density > kMaxAirborneDensity / 2) {
    return fmt::format(
        "some parts of it are {:.0f} times as dense as others, as around a scanner on the ground",
        scan.unevenness);
  }
  return std::nullopt;
}

}  // namespace pointveil::data
