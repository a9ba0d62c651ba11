#pragma once

#include <span>
#include <string>

#include "pointveil/io/column_map.h"

// A comma or a point within a number is a decimal mark, unless a file gives reason for doubt.

namespace pointveil::io {

/// How the numbers of one column are spelt.
struct NumberMarks {
  /// Of the comma, or of the point.
  struct Use {
    int64_t first_line = 0;  ///< 0 if there is none
    std::string first_cell;
    int64_t cells = 0;
    bool is_decimal = false;  ///< some number, unlike "1,234", allows no other reading
  };
  Use comma, point;
  int64_t unmarked = 0;  ///< the whole numbers from 1 to 999, which need no thousands separator
  bool has_unmarked_thousands = false;

  void add(std::string_view cell, double value, int64_t line);
};

/// Refuses coordinates with both marks, and a mark that may part thousands in a column that is
/// used.
void refuse_doubtful_marks(std::span<const NumberMarks> columns, const ColumnMap& column_map);

}  // namespace pointveil::io
