#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/error.h"

// Lines of cells, as spreadsheets and survey programs write them.

namespace pointveil::io {

/// Stands for any run of spaces, tabs and control bytes.
inline constexpr char kBlanks = ' ';

/// The lines of a text that hold more than blanks and separators. They end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text);

  /// False at the end of the text.
  bool next();

  std::string_view line() const { return line_; }
  int64_t number() const { return number_; }
  /// Whether it begins with #, % or //.
  bool is_comment() const;

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("line {}: {}", number_, cause);
  }

 private:
  std::string_view rest_, line_;
  char ending_;
  int64_t number_ = 0;
};

/// Cuts lines at a separator. Cells lose their quotes and the blanks around them.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {}

  /// Without empty cells at the end. They are valid until the next call.
  const std::vector<std::string_view>& split(std::string_view line);

  /// Whether that line ended within quotes.
  bool has_open_quote() const { return open_quote_; }

 private:
  std::string_view take_quoted(std::string_view& line);

  char separator_;
  bool open_quote_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

/// Whether a cell says that there is no value: it is empty, or such as "NA" or "null".
bool is_missing(std::string_view cell);

int64_t count_numbers(std::span<const std::string_view> cells);

}  // namespace pointveil::io
