#pragma once

#include <functional>

#include "pointveil/io/text/dialect.h"

namespace pointveil::io {

/// Iterates over a text's data rows, skipping its titles, headers, comments, counts and footer.
class TextRows {
 public:
  /// It receives a row's line and its cells, of which there are at most `width`.
  using Visitor = std::function<void(const Lines&, std::vector<std::string_view>&)>;

  /// With `has_counts`, a line with a point count may appear anywhere, as in PTS. Otherwise only
  /// the line above the first row may be one.
  TextRows(std::string_view text, Dialect dialect, size_t width, bool has_counts);

  /// Visits all rows, and returns the sum of the point counts if there are any.
  std::optional<double> for_each(const Visitor& visit) const;

  /// Returns the footer, such as "End of report" or "Total: 400", or an empty string.
  std::string_view footer() const { return footer_; }

 private:
  bool is_footer(std::string_view line) const;
  void join_description(const Lines& lines, std::vector<std::string_view>& cells,
                        std::string& description) const;

  std::string_view text_, footer_;
  Dialect dialect_;
  size_t width_;
  bool has_counts_;
};

}  // namespace pointveil::io
