#pragma once

#include <optional>

#include "pointveil/io/text/cells.h"

namespace pointveil::io {

/// The layout of a text file of points, inferred from its first lines.
struct Dialect {
  char separator = kWhitespace;
  std::vector<std::string> header;  ///< The column names, or empty without a header.
  std::string_view header_line;
  bool names_axes = false;  ///< The header has x, y and z, by any of their names.
  int64_t first_row = 0;    ///< The line number of the first data row.
  size_t row_width = 0;     ///< The number of cells in a full row.
  int64_t sampled_rows = 0;
  bool starts_with_number = false;  ///< The first cell of a data row is a number.
  bool may_split_decimals = false;  ///< "1,5,2,5,3,5" could be three numbers or six.

  /// Returns nothing if no line near the top has three numbers. `text` must outlive the result.
  static std::optional<Dialect> of(std::string_view text);

  /// Whether the current line of `lines` names x, y and z.
  bool is_a_header(const Lines& lines) const;
};

}  // namespace pointveil::io
