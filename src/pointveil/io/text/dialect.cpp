#include "pointveil/io/text/dialect.h"

#include <set>

#include "pointveil/io/column_map.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kSampledLines = 300;

struct Line {
  int64_t number;
  std::string_view text;
  bool is_comment;
  std::vector<std::string> cells;
  int64_t numbers = 0;

  /// A comment may be a header: "//X Y Z", or "# columns: x y z".
  Line(const Lines& lines, char separator)
      : number(lines.number()), text(lines.line()), is_comment(lines.is_comment()) {
    std::string_view content = text;
    if (is_comment) {
      content.remove_prefix(content.find(": ") + 1);
      content.remove_prefix(std::min(content.size(), content.find_first_not_of("#/% \t")));
    }
    Splitter splitter(separator);
    for (const std::string_view cell : splitter.split(content)) {
      numbers += parse_number(cell) ? 1 : 0;
      const bool is_unit = separator == kWhitespace && cell.find_first_of("([") == 0 &&
                           !cells.empty() && cells.back().find_first_of("([") != 0;
      is_unit ? cells.back().append(cell) : cells.emplace_back(cell);
    }
  }

  bool could_be_row() const { return !is_comment && numbers >= 3; }
  bool is_all_numbers() const { return could_be_row() && numbers == std::ssize(cells); }

  bool has_only(std::string_view letters) const {
    return text.find_first_not_of(letters) == std::string_view::npos;
  }

  size_t axes_named() const {
    if (std::ssize(cells) - numbers < 3) return 0;
    std::set<std::optional<size_t>> axes{std::nullopt};
    for (const std::string& cell : cells) axes.insert(axis_named(cell));
    return axes.size() - 1;
  }
  bool names_axes() const { return axes_named() == 3; }

  /// Whether the cells from `first` on are `prefix` followed by consecutive numbers from `start`.
  bool is_numbered(std::string_view prefix, size_t start, size_t first = 0) const {
    for (size_t i = first; i < cells.size(); ++i) {
      if (cells[i] != fmt::format("{}{}", prefix, start + i - first)) return false;
    }
    return cells.size() >= first + 3;
  }
};

using Sample = std::span<const Line>;

std::vector<Line> first_lines(std::string_view text, char separator) {
  constexpr size_t kSampledBytes = 1 << 21;
  std::vector<Line> sample;
  size_t bytes = 0;
  for (Lines lines(text); sample.size() < kSampledLines && bytes < kSampledBytes && lines.next();)
    bytes += sample.emplace_back(lines, separator).text.size();
  return sample;
}

/// Chooses the separator that gives the most lines three numbers. Finding a header breaks ties.
char separator_of(std::string_view text) {
  return std::ranges::max({'\t', ';', '|', ',', kWhitespace}, {}, [&](char separator) {
    const std::vector<Line> sample = first_lines(text, separator);
    return std::pair(std::ranges::count_if(sample, &Line::could_be_row),
                     std::ranges::any_of(sample, &Line::names_axes));
  });
}

size_t commonest_width(Sample lines) {
  std::map<size_t, int> counts;
  for (const Line& line : lines) counts[line.cells.size()] += line.could_be_row() ? 1 : 0;
  return std::ranges::max_element(counts, {},
                                  [](const auto& e) { return std::pair(e.second, e.first); })
      ->first;
}

/// Finds the last line above the data that names the axes. It may use another separator than the
/// data. A comment with more words than the data has columns is prose, and not a header.
std::optional<Line> header_in(std::string_view text, char separator, int64_t above, size_t width) {
  for (const char candidate : {separator, ';', ',', '\t', kWhitespace}) {
    std::optional<Line> last;
    for (const Line& line : first_lines(text, candidate)) {
      if (line.number >= above || (last && line.could_be_row())) break;
      if (line.names_axes() &&
          (!line.is_comment || line.cells.size() <= width + 1 || line.text.starts_with("//")))
        last = line;
    }
    if (last) return last;
  }
  return std::nullopt;
}

/// Skips the comments, point count, ruled line and row of units that may follow a header, and
/// returns the data rows. The units are appended to the names in `header`.
Sample rows_below_header(Sample lines, std::vector<std::string>& header) {
  for (; !lines.empty(); lines = lines.subspan(1)) {
    const Line& line = lines[0];
    const auto is_unit = [](const std::string& cell) { return metres_in(cell).has_value(); };
    if (line.numbers == 0 && std::ranges::count_if(line.cells, is_unit) >= 2) {
      // Whitespace cannot mark an empty cell, so a shorter row of units belongs to the axes.
      const bool has_all = line.cells.size() == header.size();
      auto unit = std::ranges::find_if(line.cells, is_unit);
      for (size_t i = 0; i < header.size(); ++i) {
        if (!axis_named(header[i])) continue;
        header[i] += fmt::format(" ({})", has_all ? line.cells[i] : *unit);
        if (unit + 1 != line.cells.end() && is_unit(unit[1])) ++unit;
      }
    } else if (!line.is_comment && !line.has_only("-=_+|,; \t\r") &&
               !(line.cells.size() == 1 && line.has_only("0123456789 \r"))) {
      break;
    }
  }
  return lines;
}

/// Skips title lines in a file with no recognised header. A damaged first row must not pass for a
/// title, so a line is data if it begins with two numbers, or is as wide as the data and mostly
/// numeric.
Sample rows_below_titles(Sample lines, size_t width, Dialect& dialect) {
  const bool by_whitespace = dialect.separator == kWhitespace;
  auto first = std::ranges::find_if(lines, [&](const Line& line) {
    if (line.is_comment || line.cells.size() < 2) return false;
    const bool is_as_wide = line.cells.size() == width;
    if (parse_number(line.cells[0])) return line.numbers >= 2 || is_as_wide;
    if (is_as_wide && std::ranges::all_of(line.cells, is_missing)) return true;
    const bool is_word = std::isalpha(static_cast<unsigned char>(line.cells[0][0])) != 0;
    return is_as_wide && line.numbers + 1 >= std::min<int64_t>(4, std::ssize(line.cells)) &&
           (line.numbers >= 3 || !by_whitespace || !is_word);
  });
  if (first == lines.end()) return {};

  // pandas numbers the columns that have no names, and R calls them V1, V2 and so on.
  const auto has_fractions = [](const Line& line) {
    return line.text.find('.') != std::string_view::npos;
  };
  if (first->is_numbered("", 0, first->cells[0].empty() ? 1 : 0) &&
      std::any_of(first, lines.end(), has_fractions))
    return {first + 1, lines.end()};
  if (first == lines.begin() || first[-1].is_numbered("V", 1)) return {first, lines.end()};

  const Line& above = first[-1];
  const auto is_known = [](const std::string& name) {
    return (axis_named(name) && name.size() == 1) || is_label_name(name);
  };
  if (above.numbers == 0 && above.cells.size() == width &&
      (above.axes_named() >= 2 || std::ranges::any_of(above.cells, is_known) ||
       (!by_whitespace && !above.is_comment))) {
    dialect.header = above.cells;
    dialect.header_line = above.text;
  }
  return {first, lines.end()};
}

bool could_be_decimals(const Line& line) {
  for (size_t i = 0; i < line.cells.size(); ++i) {
    const char* digits = i % 2 == 1 && i < 6 ? "0123456789" : "-0123456789";
    if (line.cells[i].find_first_not_of(digits) != std::string::npos) return false;
  }
  return true;
}

}  // namespace

std::optional<Dialect> Dialect::of(std::string_view text) {
  Dialect dialect{separator_of(text)};
  const std::vector<Line> sample = first_lines(text, dialect.separator);
  const auto last_row =
      std::find_if(sample.rbegin(), sample.rend(), std::mem_fn(&Line::could_be_row));
  if (last_row == sample.rend()) return std::nullopt;
  const size_t common_width = commonest_width(sample);

  const std::optional<Line> header =
      header_in(text, dialect.separator, last_row->number, common_width);
  const auto below =
      std::ranges::upper_bound(sample, header ? header->number : 0, {}, &Line::number);
  dialect.names_axes =
      header && std::none_of(sample.begin(), below, std::mem_fn(&Line::is_all_numbers));
  if (dialect.names_axes) {
    dialect.header = header->cells;
    dialect.header_line = header->text;
  }
  const Sample rows = dialect.names_axes ? rows_below_header({below, sample.end()}, dialect.header)
                                         : rows_below_titles(sample, common_width, dialect);
  if (rows.empty()) return std::nullopt;
  dialect.first_row = rows[0].number;
  dialect.starts_with_number = parse_number(last_row->cells[0]).has_value();
  // R names its rows, in a column that its header leaves out.
  if (dialect.header.size() + 1 == common_width && rows[0].text.starts_with('"') &&
      dialect.header_line.starts_with('"'))
    dialect.header.insert(dialect.header.begin(), "id");

  dialect.row_width = common_width;
  dialect.may_split_decimals =
      dialect.separator == ',' && dialect.header.empty() && common_width >= 6;
  for (const Line& line : rows) {
    if (!line.could_be_row()) continue;
    ++dialect.sampled_rows;
    dialect.may_split_decimals = dialect.may_split_decimals && could_be_decimals(line);
    // Trailing empty cells are dropped, so the widest row gives the width.
    if (dialect.separator != kWhitespace)
      dialect.row_width = std::max(dialect.row_width, line.cells.size());
  }
  return dialect;
}

bool Dialect::is_a_header(const Lines& lines) const {
  const Line line(lines, separator);
  return line.names_axes() && line.cells.size() <= row_width + 1;
}

}  // namespace pointveil::io
