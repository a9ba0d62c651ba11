// XYZ, TXT, CSV and PTS: a point on each line.

#include <cmath>

#include "pointveil/core/text.h"
#include "pointveil/io/column_names.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/dialect.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// The rows of a text, each with as many cells as the dialect's width, or fewer.
class TextRows {
 public:
  TextRows(std::string_view text, Dialect dialect) : text_(text), dialect_(std::move(dialect)) {}

  /// `visit` gets the line and its cells. Returns the sum of the lines that count the rows, as PTS
  /// has before each scan and CloudCompare below its header.
  template <typename Visit>
  std::optional<double> for_each(bool has_counts, const Visit& visit) const {
    Splitter splitter(dialect_.separator);
    std::optional<double> claimed;
    std::vector<std::string_view> cells;
    std::string description;
    bool below_slashes = false;
    for (Lines lines(text_); lines.next();) {
      const bool may_count = std::exchange(below_slashes, lines.line().starts_with("//"));
      if (lines.is_comment()) continue;
      cells = splitter.split(lines.line());
      const bool is_above = lines.number() < dialect_.first_row;
      if (cells.size() == 1 && (has_counts || (may_count && is_above))) {
        if (const auto count = number_in<uint64_t>(cells[0])) {
          claimed = claimed.value_or(0) + static_cast<double>(*count);
          continue;
        }
      }
      if (is_above || cells.empty() || std::ranges::equal(cells, dialect_.header)) continue;
      if (cells.size() > dialect_.width) join_description(lines, cells, description);
      visit(lines, cells);
    }
    return claimed;
  }

 private:
  /// Words at the end of a row, such as "oak tree", are one cell.
  void join_description(const Lines& lines, std::vector<std::string_view>& cells,
                        std::string& description) const {
    const auto last = std::span(cells).subspan(dialect_.width - 1);
    if (dialect_.separator != kBlanks || parse_number(last[0])) {
      lines.fail(fmt::format(
          "it has {} cells, where {} {}{}", cells.size(),
          dialect_.header.empty() ? "other rows have" : "the header has", dialect_.width,
          dialect_.separator == ',' ? ". With decimal commas, part the cells by semicolons" : ""));
    }
    description = fmt::to_string(fmt::join(last, " "));
    cells.resize(dialect_.width);
    cells.back() = description;
  }

  std::string_view text_;
  Dialect dialect_;
};

/// What a first pass finds of a column. Lines count from 1, so 0 is none.
struct Findings {
  int64_t first_comma = 0, first_point = 0;  ///< lines with such a decimal mark
  int64_t first_absent = 0;                  ///< the line that ends before it
  bool fits_int = true;

  void add(std::string_view cell, double value, int64_t line) {
    fits_int = fits_int && value == std::floor(value) && std::abs(value) < 0x1p31;
    if (first_comma == 0 && cell.find(',') != std::string_view::npos) first_comma = line;
    if (first_point == 0 && cell.find('.') != std::string_view::npos) first_point = line;
  }
};

/// "1,234" beside "1.5" has a thousands separator, or was typed by another hand.
void refuse_mixed_marks(const std::array<Findings, 3>& axes) {
  const int64_t comma = std::ranges::max(axes, {}, &Findings::first_comma).first_comma;
  const int64_t point = std::ranges::max(axes, {}, &Findings::first_point).first_point;
  if (comma == 0 || point == 0) return;
  throw Error(
      "line {} has a comma in a coordinate, and line {} a point: use one decimal mark, and no "
      "thousands separator",
      comma, point);
}

/// Separators keep an empty cell's place. Blanks do not, so only a last label or word may be
/// absent.
void refuse_short_rows(const Table& table, const std::vector<Findings>& found, const Roles& roles,
                       char separator, const FieldChoice& choice) {
  for (size_t i = 0; i < found.size(); ++i) {
    const Column& column = table.columns[i];
    const bool is_label = is_label_name(column.name) || find_column(table, choice.label_field) == i;
    const bool may_lack = separator == kBlanks
                              ? i + 1 == found.size() && (is_label || !column.has_numbers)
                              : std::ranges::count(roles.xyz, i) == 0;
    if (found[i].first_absent == 0 || may_lack) continue;
    throw Error(
        "line {}: it ends before its '{}'. Is it cut short? If that is a label, say so with "
        "--columns",
        found[i].first_absent, column.name);
  }
}

Dialect checked_dialect(std::string_view text, const FieldChoice& choice) {
  std::optional<Dialect> dialect = Dialect::of(text);
  if (!dialect) {
    throw Error(
        "no line near its top has three numbers, parted by spaces, tabs, commas or semicolons and "
        "without thousands separators");
  }
  if (dialect->header.empty())
    dialect->width = std::max(dialect->width, std::min(choice.columns.size(), dialect->width + 1));
  check_limits(0, dialect->width);
  if (dialect->may_split_decimals && choice.columns.empty() &&
      choice.usual_columns.size() != dialect->width) {
    throw Error(
        "its commas could be separators or decimal marks: give --columns if its numbers are whole, "
        "or else part them by semicolons");
  }
  return *dialect;
}

std::vector<Findings> survey(const TextRows& rows, bool has_counts, Table& table) {
  std::vector<Findings> found(table.columns.size());
  const auto claimed = rows.for_each(has_counts, [&](const Lines& lines, const auto& cells) {
    ++table.rows;
    for (size_t i = 0; i < found.size(); ++i) {
      Column& column = table.columns[i];
      if (i >= cells.size() && found[i].first_absent == 0) found[i].first_absent = lines.number();
      const std::optional<double> value = i < cells.size() ? parse_number(cells[i]) : std::nullopt;
      if (value) {
        found[i].add(cells[i], *value, lines.number());
        column.has_numbers = true;
        continue;
      }
      found[i].fits_int = false;
      if (i < cells.size() && !column.is_text() && !is_missing(cells[i]))
        column.first_word = fmt::format("line {} has {}", lines.number(), excerpt(cells[i]));
    }
  });
  if (claimed && *claimed != static_cast<double>(table.rows))
    throw Error("it counts {} points, but holds {}: is it cut short?", *claimed, table.rows);
  check_limits(table.rows);
  return found;
}

/// PTS says what its columns are by their number.
std::vector<std::string> pts_names(size_t width) {
  if (width == 4) return {"x", "y", "z", "intensity"};
  if (width == 7) return {"x", "y", "z", "intensity", "red", "green", "blue"};
  return {};
}

Table read(std::string_view text, const FieldChoice& choice, bool is_pts) {
  const Dialect dialect = checked_dialect(text, choice);
  const TextRows rows(text, dialect);
  Table table{std::vector<Column>(dialect.width, {.has_numbers = false})};
  const auto names = is_pts && dialect.header.empty() ? pts_names(dialect.width) : dialect.header;
  for (size_t i = 0; i < names.size(); ++i) table.columns[i].name = names[i];

  const std::vector<Findings> found = survey(rows, is_pts, table);
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i].fits_int) table.columns[i].type = at::kInt;
  }
  table.for_each = [rows, is_pts, width = dialect.width](const Table::Visitor& visit) {
    std::vector<double> values(width);
    rows.for_each(is_pts, [&](const Lines& /*lines*/, std::vector<std::string_view>& cells) {
      cells.resize(width);
      for (size_t i = 0; i < width; ++i) values[i] = parse_number(cells[i]).value_or(NAN);
      visit({values, cells});
    });
  };
  name_columns(table, choice);

  const Roles roles = Roles::of(table, {.ignore_labels = true});
  refuse_short_rows(table, found, roles, dialect.separator, choice);
  refuse_mixed_marks({found[roles.xyz[0]], found[roles.xyz[1]], found[roles.xyz[2]]});
  table.crs = crs_in_names(table, roles);
  for (const Column& column : table.columns) {
    if (!is_label_name(column.name) || column.has_numbers || !column.is_text()) continue;
    table.notes.push_back(fmt::format("{} in the column '{}', but labels must be codes",
                                      column.first_word, column.name));
  }
  return table;
}

}  // namespace

Table read_text(std::string_view bytes, const FieldChoice& choice) {
  return read(bytes, choice, /*is_pts=*/false);
}

Table read_pts(std::string_view bytes, const FieldChoice& choice) {
  return read(bytes, choice, /*is_pts=*/true);
}

}  // namespace pointveil::io
