#include "pointveil/io/scan_file.h"

#include "pointveil/io/formats.h"
#include "pointveil/io/scalar_type.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {

ScanFile::ScanFile(Table table, const FieldChoice& choice)
    : table_(std::move(table)),
      roles_(Roles::of(table_, choice)),
      facts_{.points = table_.rows,
             .crs = table_.crs,
             .unreadable_crs = table_.unclear_unit,
             .has_codes = roles_.label.has_value(),
             .asprs_codes =
                 roles_.label && plain_name(table_.columns[*roles_.label].name) == "classification",
             .stamp = table_.stamp,
             .notes = table_.notes} {
  check_limits(table_.rows, table_.columns.size());
  if (choice.ground_truth && roles_.label) {
    const std::string& name = table_.columns[*roles_.label].name;
    history_ = {
        table_, *roles_.label,
        is_label_name(name) || find_column(table_, choice.usual_label_field) == roles_.label};
    facts_.has_predictions = !history_.empty();
  }
  for (size_t i = 0; i < table_.columns.size(); ++i) {
    if (std::ranges::count(roles_.xyz, i) == 0) facts_.fields.push_back(table_.columns[i].name);
  }
}

std::unique_ptr<ScanFile> ScanFile::open(const Path& path, const FieldChoice& choice) {
  if (is_las(path)) return open_las_scan(path, choice);
  if (extension_of(path) == ".ply") return open_ply_scan(path, choice);
  if (extension_of(path) == ".pcd") return open_pcd_scan(path, choice);
  if (is_mesh_format(path)) return open_mesh_scan(path, choice);
  Table table = read_table(path, choice);
  if (choice.ground_truth) table.stamp = stamp_of(path);
  // An array does not name its columns, but `predict` puts these two last.
  if (!table.stamp.empty() && is_array_format(path) && table.columns.size() >= 5) {
    table.columns[table.columns.size() - 2].name = "confidence";
    if (Roles::of(table, choice).label.value_or(SIZE_MAX) < table.columns.size() - 2)
      table.columns.back().name = "original_class";
  }
  return std::make_unique<ScanFile>(std::move(table), choice);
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
    const auto& [x, y, z] = roles_.xyz;
    const auto& [red, green, blue] = roles_.colour;
    points.push_back({.xyz = {row.values[x], row.values[y], row.values[z]},
                      .colour = {value(red), value(green), value(blue)},
                      .intensity = value(roles_.intensity),
                      .elongation = value(roles_.elongation),
                      .code = roles_.label ? as_code(row.values[*roles_.label]) : kNoCode,
                      .return_number = count(roles_.return_number),
                      .returns = count(roles_.returns),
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
  if (!roles_.label) return;
  const Column& column = table_.columns[*roles_.label];
  const ScalarType type{column.type};
  if (const auto most = static_cast<double>(std::ranges::max(codes));
      type.read(type.bytes_of(most).data()) != most) {
    throw Error("the model has the class {}, which the type of its field '{}' cannot hold", most,
                column.name);
  }
}

}  // namespace pointveil::io
