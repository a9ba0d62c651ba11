// Reads every field of a LAS file's points as a table.

#include "pointveil/io/las/fields.h"
#include "pointveil/io/las/points.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {

int64_t count_las_points(std::string_view bytes) {
  return static_cast<int64_t>(las::Layout(bytes).points);
}

Table read_las(std::string_view bytes, const FieldOptions& /*options*/) {
  const auto las = std::make_shared<const las::Layout>(bytes);
  const std::vector<las::PointField> fields = las::point_fields(*las);
  Table table{.rows = static_cast<int64_t>(las->points)};
  for (const las::PointField& field : fields)
    table.columns.push_back({table.unused_name(field.name), field.value_type()});
  for (const las::ExtraField& field : las->extra_fields) {
    if (field.description.starts_with(kStampPrefix))
      table.stamp = field.description.substr(kStampPrefix.size());
  }
  table.is_withheld = [flags = find_column(table, "classification_flags").value()](const Row& row) {
    constexpr int kWithheldBit = 4;
    return (static_cast<int>(row.values[flags]) & kWithheldBit) != 0;
  };
  table.for_each = [las, fields](const Table::Visitor& visit) {
    std::vector<double> values(fields.size());
    las::for_each_block(*las, [&](std::string_view block) {
      for (size_t at = 0; at < block.size(); at += las->point_size) {
        for (size_t i = 0; i < fields.size(); ++i) values[i] = fields[i].read(&block[at]);
        visit({values});
      }
    });
  };
  return table;
}

}  // namespace pointveil::io
