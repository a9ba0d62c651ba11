#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pointveil/core/error.h"

namespace pointveil::io {

class GeoKeys;

/// What a model needs to know about a coordinate reference system (CRS). PROJ interprets it. In a
/// build without PROJ, every CRS that a file states is `unusable_reason`, so that no unit is ever
/// assumed.
struct Crs {
  std::string name;       ///< It is empty if only the unit is known.
  double horizontal = 1;  ///< The unit of x and y, in metres.
  double vertical = 1;    ///< The unit of z, in metres.
  /// Why the coordinates cannot be used as lengths with z up. It is empty for a projected CRS.
  std::string unusable_reason;
  std::string wkt;             ///< The well-known text (WKT), if the CRS was read from that.
  bool is_interpreted = true;  ///< It is false in a build without PROJ.

  /// Returns nothing if `wkt` does not describe a horizontal CRS.
  static std::optional<Crs> from_wkt(std::string_view wkt);

  /// Returns nothing if the GeoTIFF keys do not determine the unit of x and y.
  static std::optional<Crs> from_geo_keys(const GeoKeys& keys);

  /// Whether keys for which `from_geo_keys` returns nothing suggest a unit other than the metre.
  static bool hints_at_other_unit(const GeoKeys& keys);

  /// Returns `wkt` as WKT1, which LAS requires, or unchanged if it cannot be converted.
  std::string wkt1() const;

  /// Throws the cause and its remedy if the CRS is `unusable_reason`.
  void check_usable() const {
    if (unusable_reason.empty()) return;
    throw Error("{} ({}){}", unusable_reason, name,
                is_interpreted ? ". Reproject it to a map projection, such as UTM" : "");
  }
};

}  // namespace pointveil::io
