#include "pointveil/io/las/fields.h"

#include "pointveil/io/scalar_type.h"
#include "pointveil/io/table.h"

namespace pointveil::io::las {
namespace {

constexpr size_t kCoordinateBytes = 12;

void add_standard_fields(const Layout& las, std::vector<PointField>& fields) {
  const int bits = las.is_legacy() ? 3 : 4;
  fields.insert(fields.end(),
                {{"intensity", 12, at::kUInt16},
                 {"return_number", 14, at::kByte, 0, bits},
                 {"number_of_returns", 14, at::kByte, bits, bits},
                 {"classification", las.class_at(), at::kByte, 0, las.is_legacy() ? 5 : 8},
                 {"user_data", 17, at::kByte}});
  if (las.is_legacy()) {
    fields.insert(fields.end(), {{"classification_flags", 15, at::kByte, 5, 3},
                                 {"scan_direction_flag", 14, at::kByte, 6, 1},
                                 {"edge_of_flight_line", 14, at::kByte, 7, 1},
                                 {"scan_angle", 16, at::kChar},
                                 {"point_source_id", 18, at::kUInt16}});
    if (has_gps_time(las.format)) fields.push_back({"gps_time", 20, at::kDouble});
  } else {
    fields.insert(fields.end(), {{"classification_flags", 15, at::kByte, 0, 4},
                                 {"scanner_channel", 15, at::kByte, 4, 2},
                                 {"scan_direction_flag", 15, at::kByte, 6, 1},
                                 {"edge_of_flight_line", 15, at::kByte, 7, 1},
                                 {"scan_angle", 18, at::kShort, 0, 0, 0.006},
                                 {"point_source_id", 20, at::kUInt16},
                                 {"gps_time", 22, at::kDouble}});
  }
  if (auto at = las.colour_at()) {
    for (const char* name : {"red", "green", "blue"})
      fields.push_back({name, std::exchange(*at, *at + 2), at::kUInt16});
  }
  if (has_near_infrared(las.format)) fields.push_back({"nir", 36, at::kUInt16});
}

/// A descriptor stores the no-data value unscaled, and widened to a 64-bit type of the same kind.
double no_data_of(const ExtraField& field, at::ScalarType type, size_t element) {
  const at::ScalarType wide = c10::isFloatingType(type) ? at::kDouble
                              : c10::isSignedType(type) ? at::kLong
                                                        : at::kUInt64;
  const double value = ScalarType{wide}.read(&field.descriptor[40 + 8 * element]);
  return type == at::kFloat ? static_cast<float>(value) : value;
}

void add_extra_fields(const Layout& las, std::vector<PointField>& fields) {
  size_t at = las.standard_size();
  for (const ExtraField& field : las.extra_fields) {
    if (at + field.size > las.point_size)
      throw Error("its extra fields are larger than its points");
    const size_t code = get<uint8_t>(field.descriptor, 2);
    const bool is_raw = code == ExtraField::kUndocumented;
    const at::ScalarType type =
        ExtraField::kTypes[is_raw ? 0 : (code - 1) % ExtraField::kTypes.size()];
    const int options = is_raw ? 0 : get<uint8_t>(field.descriptor, 3);
    const size_t count = field.size / c10::elementSize(type);
    for (size_t i = 0; i < count; ++i, at += c10::elementSize(type)) {
      fields.push_back(
          {.name = count == 1 ? std::string(field.name) : fmt::format("{}_{}", field.name, i),
           .at = at,
           .type = type,
           .scale = (options & ExtraField::kHasScale) != 0
                        ? get<double>(field.descriptor, 112 + 8 * i)
                        : 1,
           .offset = (options & ExtraField::kHasOffset) != 0
                         ? get<double>(field.descriptor, 136 + 8 * i)
                         : 0});
      if ((options & ExtraField::kHasNoData) != 0)
        fields.back().no_data = no_data_of(field, type, i);
    }
    check_limits(0, fields.size());
  }
}

}  // namespace

at::ScalarType PointField::value_type() const {
  return scale != 1 || offset != 0 || (no_data && type != at::kFloat) ? at::kDouble : type;
}

double PointField::read(const char* record) const {
  const double stored = ScalarType{type}.read(record + at);
  if (stored == no_data) return NAN;
  if (bits > 0) return (static_cast<int>(stored) >> first_bit) & ((1 << bits) - 1);
  const double value = stored * scale + offset;
  if (scale == 1 || at < kCoordinateBytes) return value;
  // A scale such as 0.1 leaves a rounding error on an integer, which may be a class code.
  return std::abs(value - std::round(value)) < 1e-9 * std::abs(scale) ? std::round(value) : value;
}

void PointField::write(char* record, double value) const {
  if (bits > 0) {
    const int mask = ((1 << bits) - 1) << first_bit;
    record[at] =
        static_cast<char>((record[at] & ~mask) | (static_cast<int>(value) << first_bit & mask));
    return;
  }
  const double stored = (value - offset) / scale;
  std::ranges::copy(
      ScalarType{type}.bytes_of(c10::isFloatingType(type) ? stored : std::round(stored)),
      record + at);
}

std::vector<PointField> point_fields(const Layout& las) {
  std::vector<PointField> fields;
  for (size_t axis = 0; const char* name : {"x", "y", "z"}) {
    fields.push_back({name, 4 * axis, at::kInt, 0, 0, las.scales[axis], las.offsets[axis]});
    ++axis;
  }
  add_standard_fields(las, fields);
  add_extra_fields(las, fields);
  return fields;
}

}  // namespace pointveil::io::las
