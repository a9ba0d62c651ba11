#include "pointveil/io/crs.h"

#include <proj.h>

#include <map>
#include <memory>

#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

constexpr const char* kInDegrees = "its coordinates are degrees";
constexpr const char* kGeocentric = "its coordinates are geocentric, so z is not up";

using ProjObject = std::unique_ptr<PJ, decltype([](PJ* object) { proj_destroy(object); })>;

class Proj {
 public:
  Proj() { proj_log_level(get(), PJ_LOG_NONE); }
  PJ_CONTEXT* get() const { return context_.get(); }

  ProjObject by_code(int code) const {
    return ProjObject(proj_create_from_database(get(), "EPSG", std::to_string(code).c_str(),
                                                PJ_CATEGORY_CRS, 0, nullptr));
  }

  /// Metres in the unit with this EPSG code.
  double unit(int code, double fallback) const {
    proj_uom_get_info_from_database(get(), "EPSG", std::to_string(code).c_str(), nullptr, &fallback,
                                    nullptr);
    return fallback;
  }

  /// Writes into `crs` what `system` and its parts say.
  void describe(const ProjObject& system, Crs& crs) const {
    if (system == nullptr) return;
    switch (proj_get_type(system.get())) {
      case PJ_TYPE_BOUND_CRS:
        describe(ProjObject(proj_get_source_crs(get(), system.get())), crs);
        return;
      case PJ_TYPE_COMPOUND_CRS:
        for (const int part : {0, 1}) {
          describe(ProjObject(proj_crs_get_sub_crs(get(), system.get(), part)), crs);
        }
        return;
      case PJ_TYPE_VERTICAL_CRS:
        crs.vertical = unit_of(system);
        return;
      case PJ_TYPE_GEOGRAPHIC_2D_CRS:
      case PJ_TYPE_GEOGRAPHIC_3D_CRS:
        crs.unfit = kInDegrees;
        break;
      case PJ_TYPE_GEOCENTRIC_CRS:
        crs.unfit = kGeocentric;
        break;
      default:
        crs.horizontal = crs.vertical = unit_of(system);
    }
    const char* name = proj_get_name(system.get());
    const char* code = proj_get_id_code(system.get(), 0);
    crs.name = name == nullptr ? "unnamed" : name;
    if (code != nullptr) {
      crs.name += fmt::format(" ({}:{})", proj_get_id_auth_name(system.get(), 0), code);
    }
  }

 private:
  double unit_of(const ProjObject& system) const {
    double metres = 1;
    if (const ProjObject axes{proj_crs_get_coordinate_system(get(), system.get())}) {
      proj_cs_get_axis_info(get(), axes.get(), 0, nullptr, nullptr, nullptr, &metres, nullptr,
                            nullptr, nullptr);
    }
    return metres;
  }

  std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context_{proj_context_create(),
                                                                        proj_context_destroy};
};

}  // namespace

std::optional<Crs> Crs::from_wkt(std::string_view wkt) {
  const Proj proj;
  const std::array<const char*, 2> lenient{"STRICT=NO", nullptr};
  Crs crs{.wkt = std::string(wkt)};
  proj.describe(ProjObject(proj_create_from_wkt(proj.get(), crs.wkt.c_str(), lenient.data(),
                                                nullptr, nullptr)),
                crs);
  return crs.name.empty() ? std::nullopt : std::optional(crs);
}

std::optional<Crs> Crs::from_geo_keys(std::string_view directory) {
  enum Key : uint16_t {
    kModel = 1024,  // 1 is projected, 2 geographic and 3 geocentric
    kGeographic = 2048,
    kProjected = 3072,
    kLinearUnit = 3076,
    kVerticalSystem = 4096,
    kVerticalUnit = 4099,
  };
  // After a header of the same size, each entry is a key, a place, a count and a value.
  std::map<int, int> keys;
  for (size_t at = 8; at + 8 <= directory.size(); at += 8) {
    if (get<uint16_t>(directory, at + 2) != 0) continue;
    keys[get<uint16_t>(directory, at)] = get<uint16_t>(directory, at + 6);
  }
  const int model = keys[kModel];
  const int code = keys[kProjected] != 0 || model == 1 ? keys[kProjected] : keys[kGeographic];
  if (code == 0 && keys[kLinearUnit] == 0 && model < 2) return std::nullopt;

  const Proj proj;
  Crs crs{.name = "user-defined"};
  if (keys[kProjected] == 0 && model >= 2) crs.unfit = model == 2 ? kInDegrees : kGeocentric;
  proj.describe(proj.by_code(code), crs);
  crs.horizontal = crs.vertical = proj.unit(keys[kLinearUnit], crs.horizontal);
  Crs heights = crs;
  proj.describe(proj.by_code(keys[kVerticalSystem]), heights);
  crs.vertical = proj.unit(keys[kVerticalUnit], heights.vertical);
  return crs;
}

}  // namespace pointveil::io
