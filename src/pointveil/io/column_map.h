#pragma once

#include <array>

#include "pointveil/io/table.h"

namespace pointveil::io {

/// The user's options for interpreting a file's fields.
struct FieldOptions {
  std::vector<std::string> columns;  ///< The names of the first columns of text files and arrays.
  std::string label_field;

  // The same options as a model was trained with. They are fallbacks, for files with that many
  // unnamed columns and for files that have such a field.
  std::vector<std::string> trained_columns;
  std::string trained_label_field;

  bool ignore_labels = false;  ///< Labels are not read, so ambiguous or broken ones are no error.
  bool ground_truth = false;   ///< In an output of `predict`, predicted labels count as unlabelled.

  std::string unit;  ///< "m", "cm", "mm", "ft" or "us-ft". Empty means the CRS's unit, or metres.
};

/// Normalises a column's name: CloudCompare's "scalar_Return_Number" and "Return Number (n)" both
/// give "returnnumber".
std::string normalised_name(std::string_view name);

/// Returns 0, 1 or 2 if `name` is a usual name of the x, y or z coordinate.
std::optional<size_t> axis_named(std::string_view name);

/// Returns the suffix of a column's name that may be a unit, such as "(ft)" or "_mm".
std::string unit_in_name(std::string_view name);
/// Returns the length of `unit` in metres, if it is a known unit.
std::optional<double> metres_in(std::string_view unit);

/// Whether `name` is a usual name of a label field, such as "classification" or "label".
bool is_label_name(std::string_view name);

/// Returns the column that has this name in any letter case, or else the same `normalised_name`.
std::optional<size_t> find_column(const Table& table, std::string_view name);

/// The indices of the columns that hold the coordinates, the standard attributes and the labels.
struct ColumnMap {
  std::array<size_t, 3> xyz{};
  std::array<std::optional<size_t>, 3> colour;
  std::optional<size_t> intensity, elongation, return_number, returns, label;

  /// Finds them by name. It throws if a coordinate is missing, or it or the labels are ambiguous.
  static ColumnMap of(const Table& table, const FieldOptions& options);
};

/// Sets the table's CRS from the names of its coordinates, which may give a unit or show degrees.
void read_units(const ColumnMap& column_map, Table& table);

}  // namespace pointveil::io
