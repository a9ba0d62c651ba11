// Replaces crs.cpp in a build with POINTVEIL_PROJ=OFF. It finds out whether a file states a CRS and
// what that is called, and marks it as unfit because its unit is unknown.

#include "pointveil/io/crs.h"
#include "pointveil/io/geo_keys.h"

namespace pointveil::io {
namespace {

Crs uninterpreted_crs(std::string name, std::string_view wkt = {}) {
  return {.name = std::move(name),
          .unusable_reason =
              "this build of pointveil has no PROJ: give the file's unit with --unit, or build "
              "with -DPOINTVEIL_PROJ=ON to interpret its CRS",
          .wkt = std::string(wkt),
          .is_interpreted = false};
}

}  // namespace

std::optional<Crs> Crs::from_wkt(std::string_view wkt) {
  if (wkt.find_first_of("[(") == std::string_view::npos) return std::nullopt;
  // The first quoted string is the name, as in PROJCS["WGS 84 / UTM zone 33N", ...].
  const size_t quote = wkt.find('"');
  const std::string_view rest = quote == std::string_view::npos ? "" : wkt.substr(quote + 1);
  const std::string_view name = rest.substr(0, rest.find('"'));
  return uninterpreted_crs(name.empty() ? "unnamed" : std::string(name), wkt);
}

std::optional<Crs> Crs::from_geo_keys(const GeoKeys& keys) {
  if (keys.empty()) return std::nullopt;
  const int projected = keys.code(GeoKeys::kProjected);
  const int code = projected != 0 ? projected : keys.code(GeoKeys::kGeographic);
  const bool has_code = code != 0 && code != GeoKeys::kUserDefined;
  return uninterpreted_crs(has_code ? fmt::format("EPSG:{}", code) : "user-defined");
}

bool Crs::hints_at_other_unit(const GeoKeys& keys) { return !keys.empty(); }

std::string Crs::wkt1() const { return wkt; }

}  // namespace pointveil::io
