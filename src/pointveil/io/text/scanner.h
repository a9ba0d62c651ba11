#pragma once

#include <optional>
#include <string_view>

#include "pointveil/core/error.h"
#include "pointveil/core/point_cloud.h"

namespace pointveil::io {

/// Parses `word` as a number, whatever the locale. It may have a leading + or a decimal comma.
std::optional<double> parse_number(std::string_view word);

inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// Returns the text without its byte-order mark. Throws for UTF-16.
std::string_view utf8_content(std::string_view bytes);

/// Reads UTF-8 text line by line and word by word. Lines end in LF, CRLF or CR. It skips blank
/// lines, a byte-order mark, and comments, which start at a word that begins with #.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : text_(utf8_content(text)) {}

  /// Advances to the next line that has a word. Returns false at the end of the text.
  bool next_line();
  /// Like `next_line`, but throws "it ends before `what`" at the end of the text.
  void expect_line(std::string_view what);

  bool has_word() const { return !line_.empty() && line_.front() != '#'; }
  /// Consumes the next word. Returns an empty string at the end of the line.
  std::string_view word();
  double number() { return number_in(word()); }
  /// Parses a word of this line as a number, or throws with the line number.
  double number_in(std::string_view text) const;
  /// Consumes a non-negative integer.
  int64_t count();
  Vec3 point();

  /// Returns the rest of this line, including any comment.
  std::string_view rest_of_line() const { return line_; }
  /// Skips this many characters of the line, and any whitespace after them.
  void skip(size_t characters);
  /// Returns the rest of the text, starting at this line's ending.
  std::string_view rest_of_text() const { return text_; }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("line {}: {}", line_number_, cause);
  }

 private:
  std::string_view text_;
  std::string_view line_;
  int64_t line_number_ = 0;
};

}  // namespace pointveil::io
