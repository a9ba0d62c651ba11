#pragma once

#include <span>
#include <string>

#include "pointveil/io/column_map.h"

// A comma or a point in a number is read as a decimal mark, unless the file suggests that it could
// be a thousands separator.

namespace pointveil::io {

/// Statistics of the commas and points in the numbers of one column.
struct NumberMarks {
  /// How one of the two marks is used.
  struct Use {
    int64_t first_line = 0;  ///< It is 0 if the mark does not occur.
    std::string first_cell;
    int64_t cells = 0;
    bool is_decimal = false;  ///< Some number, unlike "1,234", can only be read as a decimal.
  };
  Use comma, point;
  int64_t unmarked = 0;  ///< The count of integers from 1 to 999, which need no separator.
  bool has_unmarked_thousands = false;

  void add(std::string_view cell, double value, int64_t line);
};

/// Throws if the coordinates use both marks, or if a mark in a column that is used could be a
/// thousands separator.
void refuse_ambiguous_marks(std::span<const NumberMarks> columns, const ColumnMap& column_map);

}  // namespace pointveil::io
