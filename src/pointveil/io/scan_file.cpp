#include "pointveil/io/scan_file.h"

#include "pointveil/io/format.h"
#include "pointveil/io/scalar_type.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {

ScanFile::ScanFile(Table table, const FieldOptions& options)
    : table_(std::move(table)),
      column_map_(ColumnMap::of(table_, options)),
      facts_{.points = table_.rows,
             .crs = table_.crs,
             .unreadable_crs = table_.unclear_unit,
             .has_codes = column_map_.label.has_value(),
             .asprs_codes =
                 column_map_.label &&
                 normalised_name(table_.columns[*column_map_.label].name) == "classification",
             .stamp = table_.stamp,
             .notes = table_.notes} {
  check_limits(table_.rows, table_.columns.size());
  if (options.ground_truth && column_map_.label) {
    const std::string& name = table_.columns[*column_map_.label].name;
    history_ = {table_, *column_map_.label,
                is_label_name(name) ||
                    find_column(table_, options.trained_label_field) == column_map_.label};
    facts_.has_predictions = !history_.empty();
  }
  for (size_t i = 0; i < table_.columns.size(); ++i) {
    if (std::ranges::count(column_map_.xyz, i) == 0)
      facts_.fields.push_back(table_.columns[i].name);
  }
}

void ScanFile::read_with_columns(ColumnList columns, const VisitorWithValues& visit) const {
  constexpr size_t kBlockSize = 10'000;
  std::vector<ScanPoint> points;
  std::vector<float> values;
  table_.for_each([&](const Row& row) {
    const auto value = [&](const std::optional<size_t>& column) {
      return column ? static_cast<float>(row.values[*column]) : NAN;
    };
    const auto count = [&](const std::optional<size_t>& column) {
      return static_cast<uint8_t>(value(column) >= 1 ? std::min(value(column), 255.F) : 0);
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
    std::ranges::transform(columns, std::back_inserter(values), value);
    if (points.size() < kBlockSize) return;
    visit(points, values);
    points.clear();
    values.clear();
  });
  visit(points, values);
}

void ScanFile::check_label_type(std::span<const int64_t> codes) const {
  if (!column_map_.label) return;
  const Column& column = table_.columns[*column_map_.label];
  const ScalarType type{column.type};
  if (const auto max_code = static_cast<double>(std::ranges::max(codes));
      type.read(type.bytes_of(max_code).data()) != max_code) {
    throw Error("the model has the class {}, which the type of its field '{}' cannot hold",
                max_code, column.name);
  }
}

}  // namespace pointveil::io
