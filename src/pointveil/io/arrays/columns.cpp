#include "pointveil/io/arrays/columns.h"

#include "pointveil/core/text.h"
#include "pointveil/io/column_names.h"

namespace pointveil::io {
namespace {

constexpr int64_t kMaxArrayColumns = 64;  // so that [3, points] is told from [points, columns]

bool could_be_points(const Array& array) {
  return (array.shape.size() == 2 || array.shape.size() == 3) && array.shape.back() >= 3 &&
         array.shape.back() <= kMaxArrayColumns;
}

/// A wide array is still a cloud, with per-point features, if it has more rows than columns.
bool is_wide_cloud(const Array& array) {
  const size_t dimensions = array.shape.size();
  return (dimensions == 2 || dimensions == 3) && array.shape.back() > kMaxArrayColumns &&
         array.shape[dimensions - 2] > array.shape.back();
}

std::string name_of_column(const std::string& array, int64_t column, int64_t columns) {
  if (columns == 1) return array;
  const std::string name = lower_case(array);
  if (columns == 3 && (name.starts_with("colo") || name == "rgb"))
    return std::array{"red", "green", "blue"}.at(column);
  if (columns == 3 && name.starts_with("normal")) return std::array{"nx", "ny", "nz"}.at(column);
  return fmt::format("{}_{}", array, column);
}

}  // namespace

const Array* array_named(const Arrays& arrays, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const auto& [key, array] : arrays) {
      if (lower_case(key) == name) return &array;
    }
  }
  return nullptr;
}

const Array* points_among(const Arrays& arrays) {
  const Array* points = array_named(arrays, {"", "points", "xyz", "coord", "coords", "pc", "data",
                                             "vertices", "pos", "positions", "point_cloud"});
  if (points == nullptr && array_named(arrays, {"x"}) && array_named(arrays, {"z"})) return nullptr;
  std::vector<std::string> candidates;
  for (const auto& [name, array] : arrays) {
    if (could_be_points(array)) candidates.push_back(name);
  }
  if (points == nullptr && candidates.size() > 1) {
    throw Error("its points could be the array {} or {}: name that one 'points'",
                excerpt(candidates[0]), excerpt(candidates[1]));
  }
  if (points == nullptr && candidates.empty())
    throw Error("it has no array of numbers that is [points, 3] or [shapes, points, 3]");
  if (points == nullptr) return &arrays.at(candidates[0]);
  if (points->size() == 0) throw Error("it is empty: its array has no values");
  if (could_be_points(*points) || is_wide_cloud(*points)) return points;
  throw Error(
      "its shape is {}, but must be [points, 3] or [shapes, points, 3], perhaps with more columns "
      "after x, y and z",
      points->shape);
}

Table table_of(const Arrays& arrays, const FieldOptions& options) {
  const Array* points = points_among(arrays);
  if (points != nullptr && points->shape.size() == 3)
    throw Error("it holds {} shapes, not one cloud", points->shape[0]);
  const Array& first_array = points != nullptr ? *points : *array_named(arrays, {"x"});
  if (first_array.shape.empty() || first_array.size() == 0)
    throw Error("it is empty: its array has no values");

  Table table{.rows = first_array.shape[0]};
  std::vector<std::pair<Array, int64_t>> sources;
  const auto add = [&](const std::string& name, const Array& array) {
    const int64_t columns = array.shape.size() == 1 ? 1 : array.shape[1];
    check_limits(table.rows, sources.size() + columns);
    for (int64_t i = 0; i < columns; ++i) {
      table.columns.push_back(
          {&array == points ? "" : name_of_column(name, i, columns), array.type.type});
      sources.emplace_back(array, i);
    }
  };
  if (points != nullptr) add("", *points);
  for (const auto& [name, array] : arrays) {
    if (&array == points || array.shape.empty() || array.shape.size() > 2) continue;
    if (array.shape[0] == table.rows) {
      add(name, array);
    } else if (is_label_name(name) && array.size() > 1 && !options.ignore_labels) {
      throw Error("it has {} labels for {} points", array.shape[0], table.rows);
    }
  }
  table.for_each = [sources, rows = table.rows](const Table::Visitor& visit) {
    std::vector<double> values(sources.size());
    for (int64_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = sources[i].first.at(row, sources[i].second);
      visit({values});
    }
  };
  name_columns(table, points != nullptr ? options : FieldOptions());
  return table;
}

}  // namespace pointveil::io
