#include "pointveil/io/text/scanner.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

bool is_blank(char character) { return character == ' ' || character == '\t'; }
bool ends_line(char character) { return character == '\n' || character == '\r'; }

/// Removes and returns the part of `text` before the first character that satisfies `stop`.
template <typename Stop>
std::string_view take_until(std::string_view& text, Stop stop) {
  const auto taken = text.substr(0, std::ranges::find_if(text, stop) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, status] = std::from_chars(word.begin(), word.end(), value);
  if (status != std::errc()) return std::nullopt;
  if (end == word.end()) return value;
  // Old Windows programs write "1.#QNAN" and "-1.#IND".
  if (*end == '#' && end[-1] == '.') return std::numeric_limits<double>::quiet_NaN();
  // Exporters that follow the locale write "1,5". In "1," the comma is a separator.
  if (*end != ',' || end + 1 == word.end()) return std::nullopt;
  std::string with_point(word);
  with_point[end - word.begin()] = '.';
  return with_point.find(',') == std::string::npos ? parse_number(with_point) : std::nullopt;
}

std::string_view utf8_content(std::string_view bytes) {
  if (is_utf16(bytes)) throw Error("it is UTF-16 text: save it as UTF-8");
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

bool TextScanner::next_line() {
  while (!text_.empty()) {
    if (line_number_++ > 0) text_.remove_prefix(text_.starts_with("\r\n") ? 2 : 1);
    line_ = take_until(text_, ends_line);
    while (!line_.empty() && is_blank(line_.back())) line_.remove_suffix(1);
    skip(0);
    if (has_word()) return true;
  }
  line_ = {};
  return false;
}

void TextScanner::expect_line(std::string_view what) {
  if (!next_line()) throw Error("it ends before {}: is it cut short?", what);
}

std::string_view TextScanner::word() {
  if (!has_word()) return {};
  const std::string_view taken = take_until(line_, is_blank);
  skip(0);
  return taken;
}

double TextScanner::number_in(std::string_view text) const {
  if (text.empty()) fail("it has too few numbers");
  if (const auto value = parse_number(text)) return *value;
  const bool has_separator = text.find_first_of(",;") != std::string_view::npos;
  fail(fmt::format("{} is not a number{}", excerpt(text),
                   has_separator ? ": this format separates numbers by spaces" : ""));
}

int64_t TextScanner::count() {
  const double value = number();
  if (value >= 0 && value < 0x1p53 && value == std::floor(value)) {
    return static_cast<int64_t>(value);
  }
  fail(fmt::format("expected a whole number of at least 0, but found {}", value));
}

Vec3 TextScanner::point() { return {number(), number(), number()}; }

void TextScanner::skip(size_t characters) {
  line_.remove_prefix(characters);
  take_until(line_, std::not_fn(is_blank));
}

}  // namespace pointveil::io
