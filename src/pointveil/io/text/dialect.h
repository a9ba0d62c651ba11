#pragma once

#include <optional>

#include "pointveil/io/text/cells.h"

namespace pointveil::io {

/// How a text file of points is laid out, as its first lines show.
struct Dialect {
  char separator = kBlanks;
  std::vector<std::string> header;  ///< empty if there is none
  std::string_view header_line;
  bool names_axes = false;  ///< the header has x, y and z, by any of their names
  int64_t first_row = 0;    ///< the number of its line; above it are titles and the header
  size_t row_width = 0;     ///< the cells of a full row
  int64_t sampled_rows = 0;
  bool starts_with_number = false;  ///< as a row does
  bool may_split_decimals = false;  ///< "1,5,2,5,3,5" is three numbers or six

  /// Nothing if no line near the top has three numbers. `text` must outlive it.
  static std::optional<Dialect> of(std::string_view text);

  /// Whether the line that `lines` is at has names for x, y and z.
  bool is_a_header(const Lines& lines) const;
};

}  // namespace pointveil::io
