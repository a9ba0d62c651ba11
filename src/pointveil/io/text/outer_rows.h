#pragma once

#include "pointveil/io/column_map.h"
#include "pointveil/io/text/cells.h"

namespace pointveil::io {

/// The first few rows and the last row of a text, where a numeric title or footer could be mistaken
/// for a point.
class OuterRows {
 public:
  /// It must be called for every row, in order.
  void add(const Lines& lines);

  /// Throws if one of these rows has integer coordinates and looks like a date, or lies far from
  /// the rows that have decimals. `table` must have the rows that were added.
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
