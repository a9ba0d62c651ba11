#include "pointveil/io/scan_file.h"

#include "pointveil/io/format.h"
#include "pointveil/io/scalar_type.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {

ScanFile::ScanFile(Table table, const FieldOptions& choice)
    : table_(std::move(table)),
      column_map_(ColumnMap::of(table_, choice)),
      facts_{.points = table_.rows,
             .crs = table_.crs,
             .unreadable_crs = table_.unclear_unit,
             .has_codes = column_map_.label.has_value(),
             .asprs_codes = column_map_.label &&
                            plain_name(table_.columns[*column_map_.label].name) == "classification",
             .stamp = table_.stamp,
             .notes = table_.notes} {
  check_limits(table_.rows, table_.columns.size());
  if (choice.ground_truth && column_map_.label) {
    const std::string& name = table_.columns[*column_map_.label].name;
    history_ = {
        table_, *column_map_.label,
        is_label_name(name) || find_column(table_, choice.usual_label_field) == column_map_.label};
    facts_.has_predictions = !history_.empty();
  }
  for (size_t i = 0; i < table_.columns.size(); ++i) {
    if (std::ranges::count(column_map_.xyz, i) == 0)
      facts_.fields.push_back(table_.columns[i].name);
  }
}

void ScanFile::read(const Visitor& visit) const {
  constexpr size_t kPointsAtOnce = 10'000;
  std::vector<ScanPoint> points;
  table_.for_each([&](const Row& row) {
    const auto value = [&](const std::optional<size_t>& place) {
      return place ? static_cast<float>(row.values[*place]) : NAN;
    };
    const auto count = [&](const std::optional<size_t>& place) {
      return static_cast<uint8_t>(value(place) >= 1 ? std::min(value(place), 255.F) : 0);
    };
    const auto& [x, y, z] = column_map_.xyz;
    const auto& [red, green, blue] = column_map_.colour;
    points.push_back({.xyz = {row.values[x], row.values[y], row.values[z]},
                      .colour = {value(red), value(green), value(blue)},
                      .intensity = value(column_map_.intensity),
                      .elongation = value(column_map_.elongation),
                      .code = column_map_.label ? as_code(row.values[*column_map_.label]) : kNoCode,
                      .return_number = count(column_map_.return_number),
                      .returns = count(column_map_.returns),
                      .withheld = table_.is_withheld && table_.is_withheld(row)});
    if (!history_.empty()) {
      const auto [label, corrected] = history_.truth_of(row);
      points.back().code = as_code(label);
      points.back().corrected = corrected;
    }
    if (points.size() < kPointsAtOnce) return;
    visit(points);
    points.clear();
  });
  visit(points);
}

void ScanFile::check_label_type(std::span<const int64_t> codes) const {
  if (!column_map_.label) return;
  const Column& column = table_.columns[*column_map_.label];
  const ScalarType type{column.type};
  if (const auto most = static_cast<double>(std::ranges::max(codes));
      type.read(type.bytes_of(most).data()) != most) {
    throw Error("the model has the class {}, which the type of its field '{}' cannot hold", most,
                column.name);
  }
}

}  // namespace pointveil::io
