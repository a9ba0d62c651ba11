#include "pointveil/io/labelling.h"

#include <numeric>

#include "pointveil/io/colour.h"
#include "pointveil/io/format.h"
#include "pointveil/io/ground_truth.h"
#include "pointveil/io/stamp.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {
namespace {

const Format& writable_format_of(const Path& out) {
  if (is_writable(out)) return format_of(out);
  throw Error("its labelled copy must end in one of {}, unlike {}", writable_formats(),
              out.string());
}

std::vector<std::string> crs_warnings(const Crs& crs, const Format::Writer& writer) {
  if (crs.name.empty()) return {};
  if (!writer.keeps_crs || crs.wkt.empty())
    return {fmt::format("it does not record the CRS, {}", crs.name)};
  if (crs.is_interpreted) return {};
  // The coordinates of E57 are metres whatever its CRS says, and the writer cannot convert them.
  return {fmt::format(
      "it records the CRS, {}, but its coordinates keep the input's unit, which may differ: build "
      "with -DPOINTVEIL_PROJ=ON to convert them",
      crs.name)};
}

Table without_last_column(const Table& table) {
  std::vector<size_t> kept(table.columns.size() - 1);
  std::iota(kept.begin(), kept.end(), 0);
  return table.select(kept);
}

/// `table` and `labelling` must outlive the result.
Table with_labels(const Table& table, std::optional<size_t> label, const PointLabels& labelling) {
  Table result = table;
  result.stamp = labelling.stamp;
  std::ranges::copy(labelling.added_columns(table, label), std::back_inserter(result.columns));
  if (label) result.columns[*label].type = at::kInt;
  result.for_each = [&table, &labelling, label](const Table::Visitor& visit) {
    std::vector<double> values;
    std::vector<std::string_view> cells;
    size_t point = 0;
    table.for_each([&](const Row& row) {
      const int32_t code = labelling.code_at(point);
      const auto old = label ? std::optional(as_code(row.values[*label])) : std::nullopt;
      values.assign(row.values.begin(), row.values.end());
      std::ranges::copy(labelling.added_values(point++, old), std::back_inserter(values));
      cells.assign(row.cells.begin(), row.cells.end());
      if (label) values[*label] = code == kNoCode ? old.value() : code;
      if (label && *label < cells.size()) cells[*label] = {};
      visit({values, cells});
    });
  };
  return result;
}

std::string portable_name(std::string name) {
  constexpr size_t kMaxLength = 25;  // LAS allows 32 bytes, including any prefix or suffix.
  name.resize(std::min(name.size(), kMaxLength));
  for (char& character : name) {
    if (std::isalnum(static_cast<unsigned char>(character)) == 0) character = '_';
  }
  return name.empty() ? "field" : name;
}

/// Selects the numeric columns, with x, y and z first, and gives them names and types that every
/// format accepts. `label` is updated to the new index of its column.
Table portable_table(const Table& table, const ColumnMap& column_map, size_t& label,
                     std::vector<std::string>& warnings) {
  std::vector<size_t> indices(column_map.xyz.begin(), column_map.xyz.end());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].is_text()) {
      warnings.push_back(fmt::format("it cannot hold the text column '{}'", table.columns[i].name));
    } else if (std::ranges::count(column_map.xyz, i) == 0) {
      indices.push_back(i);
      if (table.columns[i].is_rounded)
        warnings.push_back(
            fmt::format("it rounds the large integers of the column '{}'", table.columns[i].name));
    }
  }
  label = std::ranges::find(indices, label) - indices.begin();

  const std::map<std::optional<size_t>, const char*> standard_names{
      {column_map.xyz[0], "x"},           {column_map.xyz[1], "y"},
      {column_map.xyz[2], "z"},           {column_map.colour[0], "red"},
      {column_map.colour[1], "green"},    {column_map.colour[2], "blue"},
      {column_map.intensity, "intensity"}};
  Table result = table.select(indices);
  const std::vector<Column> columns = std::exchange(result.columns, {});
  for (size_t i = 0; Column column : columns) {
    const auto name = standard_names.find(indices[i++]);
    column.name = result.unused_name(name == standard_names.end() ? portable_name(column.name)
                                                                  : name->second);
    if (column.type == at::kHalf) column.type = at::kFloat;
    if (c10::elementSize(column.type) == 8 || (i <= 3 && column.type != at::kFloat))
      column.type = at::kDouble;
    result.columns.push_back(column);
  }
  return result;
}

}  // namespace

int32_t as_code(double value) {
  if (!(value >= 0)) return kNoCode;
  if (value == std::floor(value) && value <= std::numeric_limits<int32_t>::max()) {
    return static_cast<int32_t>(value);
  }
  throw Error("its label {} is not a class code, which is a whole number", value);
}

int32_t PointLabels::code_at(size_t point) const {
  if (point >= codes.size()) throw Error("it has more points than were labelled");
  return codes[point];
}

std::array<Column, 3> PointLabels::added_columns(const Table& table,
                                                 std::optional<size_t> label) const {
  const std::string codes_name = table.unused_name(label ? "original_class" : field);
  return {
      {{table.unused_name("confidence"), at::kFloat},
       {codes_name, at::kInt},
       {predicted_field_name(table, label ? table.columns[*label].name : codes_name), at::kInt}}};
}

std::array<double, 3> PointLabels::added_values(size_t point, std::optional<int32_t> old) const {
  const int32_t code = code_at(point);
  return {confidence[point], static_cast<double>(old.value_or(code)), static_cast<double>(code)};
}

bool is_writable(const Path& path) { return format_of(path).writer.write != nullptr; }

void check_convertible(const Path& out, std::span<const int64_t> codes) {
  const Format& format = writable_format_of(out);
  if (const int64_t max_code = std::ranges::max(codes); max_code > format.writer.max_code) {
    throw Error("the model has the class {}, and {} holds codes up to {}", max_code, format.name,
                format.writer.max_code);
  }
}

std::vector<std::string> write_labelled(const Table& table, const ColumnMap& column_map,
                                        const PointLabels& labelling, const Path& out,
                                        const Tensor& triangles) {
  const Format& format = writable_format_of(out);
  const Format::Writer& writer = format.writer;
  std::vector<std::string> warnings = crs_warnings(table.crs.value_or(Crs()), writer);
  if (triangles.defined() && !writer.keeps_faces)
    warnings.emplace_back("it has no place for faces");

  Table output = with_labels(table, column_map.label, labelling);
  WriteOptions options{.label_column = column_map.label.value_or(output.columns.size() - 2),
                       .triangles = triangles};
  if (format.stamp_location == Format::StampLocation::kExtendedAttribute)
    options.before_commit = stamper(labelling.stamp);

  // The last column holds the model's own codes, and only its name says to which field they belong.
  if (!writer.label_field.empty())
    output.columns.back().name = predicted_field_name(table, std::string(writer.label_field));
  if (!writer.keeps_column_names) output = without_last_column(output);
  if (!writer.keeps_text) {
    output = portable_table(output, column_map, options.label_column, warnings);
    if (table.crs && table.crs->name.empty() && table.crs->horizontal != 1)
      warnings.emplace_back("it does not record the unit of the coordinates");
  }
  if (!writer.keeps_column_names) {
    warnings.push_back(
        fmt::format("it does not name its columns, which are {}", fmt::join(output.names(), ",")));
  }
  if (writer.needs_8_bit_colour) output = with_byte_colour(output, labelling.colour_bits, warnings);
  writer.write(output, out, options);
  return warnings;
}

}  // namespace pointveil::io
