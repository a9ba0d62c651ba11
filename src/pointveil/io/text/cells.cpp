#include "pointveil/io/text/cells.h"

#include <algorithm>
#include <array>

#include "pointveil/core/text.h"
#include "pointveil/io/table.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kMaxLineBytes = 1 << 20;

bool is_space_or_control(char character) { return static_cast<unsigned char>(character) <= ' '; }

}  // namespace

Lines::Lines(std::string_view text)
    : rest_(utf8_content(text)),
      ending_(rest_.substr(0, kMaxLineBytes).find('\n') == std::string_view::npos ? '\r' : '\n') {}

bool Lines::next() {
  const auto is_filler = [](char character) {
    return is_space_or_control(character) || character == ',' || character == ';' ||
           character == '"' || character == '|';
  };
  while (!rest_.empty()) {
    ++number_;
    line_ = rest_.substr(0, rest_.substr(0, kMaxLineBytes + 1).find(ending_));
    if (line_.size() > kMaxLineBytes) fail("it is over a million bytes long: is this text?");
    rest_.remove_prefix(std::min(rest_.size(), line_.size() + 1));
    line_ = utf8_content(line_);  // Concatenated files each have a byte-order mark.
    if (!std::ranges::all_of(line_, is_filler)) return true;
  }
  return false;
}

bool Lines::is_comment() const {
  const std::string_view text(std::ranges::find_if_not(line_, is_space_or_control), line_.end());
  if (!text.starts_with('#')) return text.starts_with("//") || text.starts_with('%');
  // A point named "#12" is not a comment, and nor is a spreadsheet's error value.
  constexpr auto kSpreadsheetErrors =
      std::to_array<std::string_view>({"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"});
  return (text.size() == 1 || text[1] < '0' || text[1] > '9') &&
         std::ranges::none_of(kSpreadsheetErrors,
                              [&](std::string_view cell) { return text.starts_with(cell); });
}

const std::vector<std::string_view>& Splitter::split(std::string_view line) {
  const auto is_padding = [&](char character) {
    return is_space_or_control(character) && (character != separator_ || separator_ == kWhitespace);
  };
  const auto ends_cell = [&](char character) {
    return separator_ == kWhitespace ? is_space_or_control(character) : character == separator_;
  };
  cells_.clear();
  unescaped_.clear();
  open_quote_ = false;
  // One cell past the limit is enough to refuse the line.
  while (!line.empty() && cells_.size() <= kMaxColumns) {
    line = {std::ranges::find_if_not(line, is_padding), line.end()};
    const std::string_view quoted = line.starts_with('"') ? take_quoted(line) : "";
    std::string_view cell(line.begin(), std::ranges::find_if(line, ends_cell));
    line.remove_prefix(std::min(line.size(), cell.size() + 1));
    while (!cell.empty() && is_space_or_control(cell.back())) cell.remove_suffix(1);
    if (!quoted.empty() && !cell.empty()) cell = unescaped_.emplace_back(quoted).append(cell);
    cells_.push_back(cell.empty() ? quoted : cell);
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return cells_;
}

std::string_view Splitter::take_quoted(std::string_view& line) {
  std::string& text = unescaped_.emplace_back();
  for (line.remove_prefix(1); !line.empty(); line.remove_prefix(1)) {
    if (line.front() == '"') {
      line.remove_prefix(1);
      if (!line.starts_with('"')) return text;
    }
    text += line.front();
  }
  open_quote_ = true;
  return text;
}

bool is_missing(std::string_view cell) {
  constexpr auto kSpellings =
      std::to_array<std::string_view>({"", "-", "na", "n/a", "#n/a", "null", "none", "<na>"});
  return cell.size() <= 4 && std::ranges::count(kSpellings, lower_case(cell)) > 0;
}

int64_t count_numbers(std::span<const std::string_view> cells) {
  return std::ranges::count_if(
      cells, [](std::string_view cell) { return parse_number(cell).has_value(); });
}

}  // namespace pointveil::io
