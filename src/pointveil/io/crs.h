#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pointveil::io {

class GeoKeys;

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

  /// Nothing if the keys do not settle the unit of x and y.
  static std::optional<Crs> from_geo_keys(const GeoKeys& keys);

  /// Whether keys that do not settle the unit give cause to doubt that it is the metre.
  static bool hints_at_other_unit(const GeoKeys& keys);

  /// `wkt` in the first version of that format, which LAS asks for, if the system has such a form.
  std::string wkt1() const;
};

}  // namespace pointveil::io
