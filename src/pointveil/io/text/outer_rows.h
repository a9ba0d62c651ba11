#pragma once

#include "pointveil/io/column_map.h"
#include "pointveil/io/text/cells.h"

namespace pointveil::io {

/// The first and last rows of a text, where a title or a footer of numbers would pass for a point.
class OuterRows {
 public:
  /// Gets every row in turn.
  void add(const Lines& lines);

  /// Refuses such a row of whole numbers if it is a date, or lies far from rows that have decimals.
  /// `table` has the rows that were added.
  void refuse_titles(const Table& table, const ColumnMap& column_map) const;

 private:
  struct OuterRow {
    int64_t row = 0, line = 0;
    std::string_view text;
  };
  std::vector<OuterRow> outer_;
  int64_t rows_ = 0;
};

}  // namespace pointveil::io
