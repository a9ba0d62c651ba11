#pragma once

#include <optional>
#include <string_view>

#include "pointveil/core/error.h"
#include "pointveil/core/point_cloud.h"

namespace pointveil::io {

/// `word` as a number, whatever the locale. It may have a leading + or a decimal comma.
std::optional<double> parse_number(std::string_view word);

inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// Without its byte-order mark. UTF-16 is an error.
std::string_view utf8_content(std::string_view bytes);

/// Reads UTF-8 text line by line and word by word. Lines end in LF, CRLF or CR. Blank lines, a
/// byte-order mark and comments, which start at a word with a leading #, are passed over.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : text_(utf8_content(text)) {}

  /// Moves to the next line with a word on it. False at the end of the text.
  bool next_line();
  /// Like `next_line`, where the end would be an error: "it ends before `what`".
  void expect_line(std::string_view what);

  bool has_word() const { return !line_.empty() && line_.front() != '#'; }
  /// Empty at the end of the line.
  std::string_view word();
  double number() { return number_in(word()); }
  /// Of a word of this line.
  double number_in(std::string_view text) const;
  /// A whole number of at least 0.
  int64_t count();
  Vec3 point();

  /// What is left of this line, comments included.
  std::string_view rest_of_line() const { return line_; }
  /// Passes over the first `letters` of the line.
  void skip(size_t letters);
  /// The bytes from this line's ending on.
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
