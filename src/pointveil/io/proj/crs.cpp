#include "pointveil/io/crs.h"

#include <proj.h>

#include <cmath>
#include <memory>

#include "pointveil/io/column_map.h"
#include "pointveil/io/geo_keys.h"

namespace pointveil::io {
namespace {

constexpr const char* kInDegrees = "its coordinates are degrees";
constexpr const char* kGeocentric = "its coordinates are geocentric, so z is not up";

using ProjObject = std::unique_ptr<PJ, decltype([](PJ* object) { proj_destroy(object); })>;

std::optional<double> valid_length(double metres) {
  return std::isnormal(metres) && metres > 0 ? std::optional(metres) : std::nullopt;
}

class Proj {
 public:
  Proj() { proj_log_level(get(), PJ_LOG_NONE); }
  PJ_CONTEXT* get() const { return context_.get(); }

  ProjObject by_code(int code) const {
    if (code == 0 || code == GeoKeys::kUserDefined) return nullptr;
    return ProjObject(proj_create_from_database(get(), "EPSG", std::to_string(code).c_str(),
                                                PJ_CATEGORY_CRS, 0, nullptr));
  }

  ProjObject by_wkt(std::string_view wkt) const {
    if (wkt.empty()) return nullptr;
    const std::array<const char*, 2> lenient{"STRICT=NO", nullptr};
    return ProjObject(
        proj_create_from_wkt(get(), std::string(wkt).c_str(), lenient.data(), nullptr, nullptr));
  }

  /// Returns the size in metres of the unit with this EPSG code, if it is a unit of length.
  std::optional<double> unit(int code) const {
    double metres = 0;
    const char* kind = "";
    if (code != 0) {
      proj_uom_get_info_from_database(get(), "EPSG", std::to_string(code).c_str(), nullptr, &metres,
                                      &kind);
    }
    return std::string_view(kind) == "linear" ? valid_length(metres) : std::nullopt;
  }

  /// Returns nothing unless `system` has a horizontal part. Heights are in that part's unit, unless
  /// the system has a vertical axis.
  std::optional<Crs> describe(const ProjObject& system) const {
    const std::vector<ProjObject> parts = parts_of(system);
    if (parts.empty() || proj_get_type(parts[0].get()) == PJ_TYPE_VERTICAL_CRS) return std::nullopt;
    const PJ* horizontal = parts[0].get();
    const char* name = proj_get_name(horizontal);
    Crs crs{.name = name == nullptr || *name == '\0' ? "unnamed" : name};
    if (const char* code = proj_get_id_code(horizontal, 0))
      crs.name += fmt::format(" ({}:{})", proj_get_id_auth_name(horizontal, 0), code);

    const PJ_TYPE type = proj_get_type(horizontal);
    if (type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS) {
      crs.unusable_reason = kInDegrees;
    } else if (type == PJ_TYPE_GEOCENTRIC_CRS) {
      crs.unusable_reason = kGeocentric;
    } else {
      crs.horizontal = axis_unit(horizontal, 0).value_or(1);
    }
    crs.vertical = height_unit(system).value_or(crs.horizontal);
    return crs;
  }

  /// Returns the size in metres of the unit of a vertical CRS, or of any other CRS's third axis.
  std::optional<double> height_unit(const ProjObject& system) const {
    for (const ProjObject& part : parts_of(system)) {
      const bool is_vertical = proj_get_type(part.get()) == PJ_TYPE_VERTICAL_CRS;
      if (const auto metres = axis_unit(part.get(), is_vertical ? 0 : 2)) return metres;
    }
    return std::nullopt;
  }

 private:
  /// Splits a compound or bound CRS into its single components.
  std::vector<ProjObject> parts_of(const ProjObject& system) const {
    std::vector<ProjObject> parts;
    if (system == nullptr || proj_is_crs(system.get()) == 0) return parts;
    const PJ_TYPE type = proj_get_type(system.get());
    if (type == PJ_TYPE_BOUND_CRS)
      return parts_of(ProjObject(proj_get_source_crs(get(), system.get())));
    if (type != PJ_TYPE_COMPOUND_CRS) parts.emplace_back(proj_clone(get(), system.get()));
    for (int i = 0; type == PJ_TYPE_COMPOUND_CRS; ++i) {
      const ProjObject part(proj_crs_get_sub_crs(get(), system.get(), i));
      if (part == nullptr) break;
      std::ranges::move(parts_of(part), std::back_inserter(parts));
    }
    return parts;
  }

  std::optional<double> axis_unit(const PJ* system, int axis) const {
    const ProjObject axes(proj_crs_get_coordinate_system(get(), system));
    if (axes == nullptr) return std::nullopt;
    double metres = 0;
    const char* unit = "";
    proj_cs_get_axis_info(get(), axes.get(), axis, nullptr, nullptr, nullptr, &metres, &unit,
                          nullptr, nullptr);
    // Some programs write UNIT["US survey foot",1.0].
    return metres == 1 ? metres_in(unit).value_or(1) : valid_length(metres);
  }

  std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context_{proj_context_create(),
                                                                        proj_context_destroy};
};

/// Returns the vertical CRS within WKT1. Some programs nest it in the projected CRS, where PROJ
/// does not look for it.
std::string_view vertical_part(std::string_view wkt) {
  const size_t start = std::min(wkt.find("VERT_CS["), wkt.find("VERTCS["));
  int depth = 0;
  for (size_t at = start; at < wkt.size(); ++at) {
    if (wkt[at] == '[') ++depth;
    if (wkt[at] == ']' && --depth == 0) return wkt.substr(start, at + 1 - start);
  }
  return {};
}

/// The vertical unit key takes precedence over the unit of the vertical CRS key.
std::optional<double> height_unit_from_keys(const Proj& proj, const GeoKeys& keys) {
  if (const auto metres = proj.unit(keys.code(GeoKeys::kVerticalUnit))) return metres;
  // GeoTIFF 1.0 has its own codes in this range, for ellipsoids and datums. They imply no unit.
  const int code = keys.code(GeoKeys::kVerticalSystem);
  return code > 5000 && code <= 5106 ? std::nullopt : proj.height_unit(proj.by_code(code));
}

std::optional<double> linear_unit_from_keys(const Proj& proj, const GeoKeys& keys) {
  const auto metres = proj.unit(keys.code(GeoKeys::kLinearUnit));
  return metres ? metres : valid_length(keys.number(GeoKeys::kLinearUnitSize));
}

/// Whether x and y are projected. A geographic CRS key then gives only the projection's base CRS.
bool is_projected(const GeoKeys& keys) {
  const int model = keys.code(GeoKeys::kModel);
  if (model == GeoKeys::kProjectedModel || keys.code(GeoKeys::kProjected) != 0) return true;
  if (model == GeoKeys::kGeographicModel || model == GeoKeys::kGeocentricModel) return false;
  return keys.code(GeoKeys::kGeographic) == 0 || keys.code(GeoKeys::kProjection) != 0 ||
         keys.code(GeoKeys::kProjectionMethod) != 0 ||
         (model == GeoKeys::kUserDefined && keys.code(GeoKeys::kLinearUnit) != 0);
}

}  // namespace

std::optional<Crs> Crs::from_wkt(std::string_view wkt) {
  const Proj proj;
  const ProjObject system = proj.by_wkt(wkt);
  std::optional<Crs> crs = proj.describe(system);
  if (!crs) return crs;
  crs->wkt = wkt;
  if (!proj.height_unit(system))
    crs->vertical = proj.height_unit(proj.by_wkt(vertical_part(wkt))).value_or(crs->vertical);
  return crs;
}

std::optional<Crs> Crs::from_geo_keys(const GeoKeys& keys) {
  const Proj proj;
  const bool projected = is_projected(keys);
  ProjObject system = proj.by_code(keys.code(GeoKeys::kProjected));
  if (system == nullptr) system = proj.by_wkt(keys.cited_wkt());
  if (system == nullptr && !projected) system = proj.by_code(keys.code(GeoKeys::kGeographic));
  std::optional<Crs> crs = proj.describe(system);
  const std::optional<double> horizontal_unit = linear_unit_from_keys(proj, keys);

  if (!crs) {
    const int model = keys.code(GeoKeys::kModel);
    const bool is_global = model == GeoKeys::kGeographicModel || model == GeoKeys::kGeocentricModel;
    if (is_global && !(projected && horizontal_unit)) {
      crs = {.name = "user-defined",
             .unusable_reason = model == GeoKeys::kGeographicModel ? kInDegrees : kGeocentric};
    } else if (horizontal_unit) {
      crs = {.name = "user-defined"};
    } else {
      return std::nullopt;
    }
  }
  crs->horizontal = horizontal_unit.value_or(crs->horizontal);
  crs->vertical = height_unit_from_keys(proj, keys)
                      .value_or(proj.height_unit(system).value_or(crs->horizontal));
  return crs;
}

bool Crs::hints_at_other_unit(const GeoKeys& keys) {
  return keys.code(GeoKeys::kLinearUnit) == GeoKeys::kUserDefined ||
         height_unit_from_keys(Proj(), keys).value_or(1) != 1;
}

std::string Crs::wkt1() const {
  const Proj proj;
  if (proj_context_guess_wkt_dialect(proj.get(), wkt.c_str()) == PJ_GUESSED_WKT1_GDAL) return wkt;
  const ProjObject system = proj.by_wkt(wkt);
  const std::array<const char*, 3> options{"MULTILINE=NO",
                                           "ALLOW_ELLIPSOIDAL_HEIGHT_AS_VERTICAL_CRS=YES", nullptr};
  const char* text = system == nullptr
                         ? nullptr
                         : proj_as_wkt(proj.get(), system.get(), PJ_WKT1_GDAL, options.data());
  return text == nullptr ? wkt : text;
}

}  // namespace pointveil::io
