// Every field of a LAS file's points, for writing them in another format.

#include "pointveil/io/bytes.h"
#include "pointveil/io/las/points.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scalar_type.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

using las::ExtraField;

struct Place {
  std::string name;
  size_t at;
  at::ScalarType type;
  int first_bit = 0, bits = 0;  ///< of a field that is part of a byte
  double scale = 1, offset = 0;

  bool is_scaled() const { return scale != 1 || offset != 0; }

  double read(const char* record) const {
    const double value = ScalarType{type}.read(record + at);
    if (bits == 0) return value * scale + offset;
    return (static_cast<int>(value) >> first_bit) & ((1 << bits) - 1);
  }
};

void add_standard_fields(const las::Layout& las, std::vector<Place>& places) {
  const int bits = las.is_legacy() ? 3 : 4;
  places.insert(places.end(),
                {{"intensity", 12, at::kUInt16},
                 {"return_number", 14, at::kByte, 0, bits},
                 {"number_of_returns", 14, at::kByte, bits, bits},
                 {"classification", las.class_at(), at::kByte, 0, las.is_legacy() ? 5 : 8},
                 {"user_data", 17, at::kByte}});
  if (las.is_legacy()) {
    places.insert(places.end(), {{"classification_flags", 15, at::kByte, 5, 3},
                                 {"scan_direction_flag", 14, at::kByte, 6, 1},
                                 {"edge_of_flight_line", 14, at::kByte, 7, 1},
                                 {"scan_angle", 16, at::kChar},
                                 {"point_source_id", 18, at::kUInt16}});
    if (las.format != 0 && las.format != 2) places.push_back({"gps_time", 20, at::kDouble});
  } else {
    places.insert(places.end(), {{"classification_flags", 15, at::kByte, 0, 4},
                                 {"scanner_channel", 15, at::kByte, 4, 2},
                                 {"scan_direction_flag", 15, at::kByte, 6, 1},
                                 {"edge_of_flight_line", 15, at::kByte, 7, 1},
                                 {"scan_angle", 18, at::kShort, 0, 0, 0.006},
                                 {"point_source_id", 20, at::kUInt16},
                                 {"gps_time", 22, at::kDouble}});
  }
  if (auto at = las.colour_at()) {
    for (const char* name : {"red", "green", "blue"})
      places.push_back({name, std::exchange(*at, *at + 2), at::kUInt16});
  }
  if (las.format == 8 || las.format == 10) places.push_back({"nir", 36, at::kUInt16});
}

void add_extra_fields(const las::Layout& las, std::vector<Place>& places) {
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
      places.push_back(
          {.name = count == 1 ? std::string(field.name) : fmt::format("{}_{}", field.name, i),
           .at = at,
           .type = type,
           .scale = (options & 8) != 0 ? get<double>(field.descriptor, 112 + 8 * i) : 1,
           .offset = (options & 16) != 0 ? get<double>(field.descriptor, 136 + 8 * i) : 0});
    }
    check_limits(0, places.size());
  }
}

}  // namespace

Table read_las(std::string_view bytes, const FieldChoice& /*choice*/) {
  const auto las = std::make_shared<const las::Layout>(bytes);
  std::vector<Place> places;
  for (size_t axis = 0; const char* name : {"x", "y", "z"}) {
    places.push_back({name, 4 * axis, at::kInt, 0, 0, las->scales[axis], las->offsets[axis]});
    ++axis;
  }
  add_standard_fields(*las, places);
  add_extra_fields(*las, places);

  Table table{.rows = static_cast<int64_t>(las->points)};
  for (const Place& place : places) {
    table.columns.push_back(
        {table.unused_name(place.name), place.is_scaled() ? at::kDouble : place.type});
  }
  for (const ExtraField& field : las->extra_fields) {
    if (field.description.starts_with(kStampPrefix))
      table.stamp = field.description.substr(kStampPrefix.size());
  }
  table.for_each = [las, places](const Table::Visitor& visit) {
    std::vector<double> values(places.size());
    las::for_each_block(*las, [&](std::string_view block) {
      for (size_t at = 0; at < block.size(); at += las->point_size) {
        for (size_t i = 0; i < places.size(); ++i) values[i] = places[i].read(&block[at]);
        visit({values});
      }
    });
  };
  return table;
}

}  // namespace pointveil::io
