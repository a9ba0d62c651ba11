#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pointveil::io {

/// What a model needs to know of a coordinate reference system.
struct Crs {
  std::string name;       ///< empty if only the unit is known
  double horizontal = 1;  ///< metres in a unit
  double vertical = 1;
  /// Empty for a map projection. Otherwise why its coordinates are not lengths with z up.
  std::string unfit;
  std::string wkt;  ///< if that is what it was read from

  /// Nothing if PROJ cannot read it.
  static std::optional<Crs> from_wkt(std::string_view wkt);

  /// From a GeoTIFF key directory. Nothing if it names neither a system nor a unit.
  static std::optional<Crs> from_geo_keys(std::string_view directory);
};

}  // namespace pointveil::io
