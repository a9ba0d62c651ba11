#include "pointveil/io/text/dialect.h"

#include <set>

#include "pointveil/io/roles.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kSampledLines = 300;

struct Line {
  int64_t number;
  bool is_comment;
  std::vector<std::string> cells;
  int64_t numbers = 0;

  bool could_be_row() const { return !is_comment && numbers >= 3; }

  bool names_axes() const {
    if (std::ssize(cells) - numbers < 3) return false;
    std::set<std::optional<size_t>> axes{std::nullopt};
    for (const std::string& cell : cells) axes.insert(axis_named(cell));
    return axes.size() == 4;
  }
};

std::vector<Line> first_lines(std::string_view text, char separator) {
  constexpr size_t kSampledBytes = 1 << 21;
  std::vector<Line> sample;
  Splitter splitter(separator);
  size_t bytes = 0;
  for (Lines lines(text); sample.size() < kSampledLines && bytes < kSampledBytes && lines.next();) {
    std::string_view content = lines.line();
    bytes += content.size();
    if (lines.is_comment()) {  // which a header may be: "# x y z" or "//X Y Z"
      content.remove_prefix(std::min(content.size(), content.find_first_not_of("#/ \t")));
    }
    const auto& cells = splitter.split(content);
    sample.push_back({lines.number(), lines.is_comment(), {cells.begin(), cells.end()}});
    for (const std::string_view cell : cells) sample.back().numbers += parse_number(cell) ? 1 : 0;
  }
  return sample;
}

/// The one that gives most lines three numbers, and then one that finds a header.
char separator_of(std::string_view text) {
  return std::ranges::max({'\t', ';', '|', ',', kBlanks}, {}, [&](char separator) {
    const std::vector<Line> sample = first_lines(text, separator);
    return std::pair(std::ranges::count_if(sample, &Line::could_be_row),
                     std::ranges::any_of(sample, &Line::names_axes));
  });
}

/// A header may part its names otherwise than the rows do their numbers.
std::optional<Line> header_in(std::string_view text, char separator, int64_t above) {
  for (const char tried : {separator, ';', ',', '\t', kBlanks}) {
    std::optional<Line> last;
    for (const Line& line : first_lines(text, tried)) {
      if (line.number >= above || (last && line.could_be_row())) break;
      if (line.names_axes()) last = line;
    }
    if (last) return last;
  }
  return std::nullopt;
}

size_t commonest_width(std::span<const Line> lines) {
  std::map<size_t, int> counts;
  for (const Line& line : lines) counts[line.cells.size()] += line.could_be_row() ? 1 : 0;
  return std::ranges::max_element(counts, {},
                                  [](const auto& e) { return std::pair(e.second, e.first); })
      ->first;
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
  std::vector<Line> sample = first_lines(text, dialect.separator);
  const auto last_row =
      std::find_if(sample.rbegin(), sample.rend(), std::mem_fn(&Line::could_be_row));
  if (last_row == sample.rend()) return std::nullopt;

  if (const std::optional<Line> header = header_in(text, dialect.separator, last_row->number)) {
    const auto is_row_above = [&](const Line& line) {
      return line.number < header->number && line.could_be_row() &&
             line.numbers == std::ssize(line.cells);
    };
    if (std::ranges::none_of(sample, is_row_above)) {
      dialect.header = header->cells;
      dialect.names_axes = true;
      std::erase_if(sample, [&](const Line& line) { return line.number <= header->number; });
    }
  }

  // A damaged first row must not pass for a title: a line that is as wide as the rows and mostly
  // like them is a row, and so is any that begins with two numbers.
  const size_t usual = commonest_width(sample);
  const auto is_row = [&](const Line& line) {
    if (line.is_comment || line.numbers == 0 || line.cells.size() < 2) return false;
    if (dialect.names_axes || parse_number(line.cells[0]))
      return line.numbers >= 2 || line.cells.size() == usual;
    return line.cells.size() == usual && line.numbers + 1 >= std::min<int64_t>(4, usual) &&
           (line.numbers >= 3 || dialect.separator != kBlanks ||
            !std::isalpha(static_cast<unsigned char>(line.cells[0][0])));
  };
  const auto first = std::ranges::find_if(sample, is_row);
  if (first == sample.end()) return std::nullopt;
  dialect.first_row = first->number;
  if (!dialect.names_axes && first != sample.begin()) {
    const Line& above = first[-1];
    const auto is_known = [](const std::string& name) {
      return (axis_named(name) && name.size() == 1) || is_label_name(name);
    };
    if (above.numbers == 0 && above.cells.size() == usual &&
        (std::ranges::any_of(above.cells, is_known) ||
         (dialect.separator != kBlanks && !above.is_comment))) {
      dialect.header = above.cells;
    }
  }

  dialect.width = dialect.header.size();
  dialect.may_split_decimals = dialect.separator == ',' && dialect.header.empty() && usual >= 6;
  for (const Line& line : std::span(first, sample.end())) {
    if (!line.could_be_row()) continue;
    ++dialect.sampled_rows;
    dialect.may_split_decimals = dialect.may_split_decimals && could_be_decimals(line);
    // Empty cells at the end of a row are dropped, so the widest row tells.
    if (dialect.header.empty())
      dialect.width =
          std::max(dialect.width, dialect.separator == kBlanks ? usual : line.cells.size());
  }
  return dialect;
}

}  // namespace pointveil::io
