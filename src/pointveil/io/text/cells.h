#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/error.h"

// Splits delimited text, as spreadsheets and survey programs write it, into lines and cells.

namespace pointveil::io {

/// As a separator, this stands for any run of spaces, tabs and control characters.
inline constexpr char kWhitespace = ' ';

/// Iterates over the lines of a text that hold more than whitespace and separators. Lines may end
/// in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text);

  /// Advances to the next line. Returns false at the end of the text.
  bool next();

  std::string_view line() const { return line_; }
  int64_t number() const { return number_; }
  /// Whether the line begins with #, % or //.
  bool is_comment() const;

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("line {}: {}", number_, cause);
  }

 private:
  std::string_view rest_, line_;
  char ending_;
  int64_t number_ = 0;
};

/// Splits lines at a separator, and strips quotes and surrounding whitespace from each cell.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {}

  /// Returns the cells, without trailing empty ones. They are valid until the next call.
  const std::vector<std::string_view>& split(std::string_view line);

  /// Whether the last line that was split ended inside quotes.
  bool has_open_quote() const { return open_quote_; }

 private:
  std::string_view take_quoted(std::string_view& line);

  char separator_;
  bool open_quote_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

/// Whether a cell marks a missing value: it is empty, or is a word such as "NA" or "null".
bool is_missing(std::string_view cell);

int64_t count_numbers(std::span<const std::string_view> cells);

}  // namespace pointveil::io
