#pragma once

#include <functional>

#include "pointveil/io/text/dialect.h"

namespace pointveil::io {

/// The rows of a text, without its titles, headers, comments, counts and footer.
class TextRows {
 public:
  /// Gets a row's line, and its cells: as many as the width, or fewer.
  using Visitor = std::function<void(const Lines&, std::vector<std::string_view>&)>;

  /// With `has_counts`, a line may count the rows below it anywhere, as in PTS. Otherwise only the
  /// line above the first row may.
  TextRows(std::string_view text, Dialect dialect, size_t width, bool has_counts);

  /// Returns the sum of the counts, if there are any.
  std::optional<double> for_each(const Visitor& visit) const;

  /// Such as "End of report" or "Total: 400"; empty if there is none.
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
