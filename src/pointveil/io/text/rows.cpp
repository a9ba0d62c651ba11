#include "pointveil/io/text/rows.h"

#include "pointveil/core/text.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

std::string_view trimmed(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n,;") + 1);
}

}  // namespace

TextRows::TextRows(std::string_view text, Dialect dialect, size_t width, bool has_counts)
    : text_(text), dialect_(std::move(dialect)), width_(width), has_counts_(has_counts) {
  constexpr int kMaxFooterLines = 10;
  for (int i = 0; i < kMaxFooterLines; ++i) {
    const std::string_view rest = trimmed(text_);
    const size_t start = rest.find_last_of("\r\n") + 1;
    if (start == 0 || !is_footer(rest.substr(start))) break;
    footer_ = rest.substr(start);
    text_ = rest.substr(0, start);
  }
}

bool TextRows::is_footer(std::string_view line) const {
  Splitter splitter(dialect_.separator);
  const auto& cells = splitter.split(line);
  if (cells.empty() || cells[0].empty()) return false;
  const std::string first = lower_case(cells[0]);
  if (first.starts_with("total") || first == "sum" || first == "mean" || first == "average")
    return true;
  const int64_t numbers = count_numbers(cells);
  return std::isalpha(static_cast<unsigned char>(first[0])) != 0 && !parse_number(first) &&
         !is_missing(first) && numbers < 2 &&
         (dialect_.starts_with_number ||
          (numbers == 0 && line.find(' ') != std::string_view::npos));
}

std::optional<double> TextRows::for_each(const Visitor& visit) const {
  Splitter splitter(dialect_.separator);
  std::optional<double> claimed;
  std::vector<std::string_view> cells;
  std::string description;
  const std::string_view header = trimmed(dialect_.header_line);
  for (Lines lines(text_); lines.next();) {
    const bool is_above = lines.number() < dialect_.first_row;
    if (!header.empty() && lines.line().starts_with(header) && trimmed(lines.line()) == header)
      continue;
    if (lines.is_comment()) {
      if (!is_above && dialect_.is_a_header(lines))
        lines.fail("it is a second header, which differs from the first: cut the file there");
      continue;
    }
    cells = splitter.split(lines.line());
    const auto count = cells.size() == 1 && (has_counts_ || is_above)
                           ? number_in<uint64_t>(cells[0])
                           : std::nullopt;
    if (is_above && !has_counts_) claimed.reset();
    if (count) claimed = claimed.value_or(0) + static_cast<double>(*count);
    if (is_above || count || cells.empty()) continue;

    if (splitter.has_open_quote())
      lines.fail("a quote is not closed, and a cell must stay on its line");
    if (cells.size() > width_) join_description(lines, cells, description);
    visit(lines, cells);
  }
  return claimed;
}

/// Joins trailing words, such as "oak tree", into one cell.
void TextRows::join_description(const Lines& lines, std::vector<std::string_view>& cells,
                                std::string& description) const {
  const auto last = std::span(cells).subspan(width_ - 1);
  if (dialect_.separator != kWhitespace || parse_number(last[0])) {
    lines.fail(fmt::format("it has {} cells, where {} {}{}", cells.size(),
                           dialect_.header.empty() ? "other rows have" : "the header has", width_,
                           dialect_.separator == ','
                               ? ". With decimal commas, separate the cells with semicolons"
                               : ". If the rows are right, name their columns with --columns"));
  }
  description = fmt::to_string(fmt::join(last, " "));
  cells.resize(width_);
  cells.back() = description;
}

}  // namespace pointveil::io
