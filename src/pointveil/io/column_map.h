#pragma once

#include <array>

#include "pointveil/io/table.h"

namespace pointveil::io {

/// What the user says of a file's fields, where the file does not.
struct FieldOptions {
  std::vector<std::string> columns;  ///< names for the first columns of text and arrays
  std::string label_field;

  // What a model's training was told: for unnamed columns that are as many, and for files that
  // have such a field.
  std::vector<std::string> usual_columns;
  std::string usual_label_field;

  bool ignore_labels = false;  ///< so that none can be ambiguous or broken
  bool ground_truth = false;   ///< an output of `predict` gives no label that the model wrote

  std::string unit;  ///< "m", "cm", "mm", "ft" or "us-ft"; empty for the CRS's, or metres
};

/// CloudCompare's "scalar_Return_Number" and "Return Number (n)" both give "returnnumber".
std::string plain_name(std::string_view name);

/// Whether such a name is that of x, y or z: 0, 1 or 2.
std::optional<size_t> axis_named(std::string_view name);

/// The end of such a name that may be a unit: "(ft)" or "_mm".
std::string unit_in_name(std::string_view name);
std::optional<double> metres_in(std::string_view unit);

bool is_label_name(std::string_view name);

/// The column that a user means by `name`.
std::optional<size_t> find_column(const Table& table, std::string_view name);

/// Which of a table's columns hold what, by their names.
struct ColumnMap {
  std::array<size_t, 3> xyz{};
  std::array<std::optional<size_t>, 3> colour;
  std::optional<size_t> intensity, elongation, return_number, returns, label;

  /// An error if a coordinate is missing, or if several columns could be it or the labels.
  static ColumnMap of(const Table& table, const FieldOptions& choice);
};

/// Records what the names of the coordinates say of them: that they are degrees, or in which unit.
void read_units(const ColumnMap& column_map, Table& table);

}  // namespace pointveil::io
