// Reads XYZ, TXT, CSV and PTS, which have one point on each line.

#include <cmath>

#include "pointveil/core/text.h"
#include "pointveil/io/column_names.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/number_marks.h"
#include "pointveil/io/text/outer_rows.h"
#include "pointveil/io/text/rows.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// What the first pass learns about a column.
struct ColumnSurvey {
  int64_t first_absent = 0;  ///< The first line that is too short for it, or 0.
  bool fits_int = true;
};

/// What the first pass learns about the whole text.
struct Survey {
  std::vector<ColumnSurvey> columns;
  std::vector<NumberMarks> marks;  ///< There is one for each column.
  OuterRows outer_rows;
};

/// A delimiter can mark an empty cell, but whitespace cannot. With whitespace, only a last label or
/// text column may be absent. If it is absent from every row, a name in the header probably
/// contains a space.
void refuse_short_rows(const Table& table, const std::vector<ColumnSurvey>& surveyed,
                       const ColumnMap& column_map, char separator, const FieldOptions& options) {
  for (size_t i = 0; i < surveyed.size(); ++i) {
    const Column& column = table.columns[i];
    const bool is_axis = std::ranges::count(column_map.xyz, i) > 0;
    if (surveyed[i].first_absent == 0 || (separator != kWhitespace && !is_axis)) continue;
    if (separator == kWhitespace && !column.has_numbers && !column.is_text() &&
        options.columns.empty()) {
      throw Error("its header has {} names, and its rows {} cells: name the columns with --columns",
                  surveyed.size(), i);
    }
    const bool is_label =
        is_label_name(column.name) || find_column(table, options.label_field) == i;
    if (!is_axis && i + 1 == surveyed.size() && (is_label || !column.has_numbers)) continue;
    throw Error("line {}: it ends before its '{}'. Is it cut short?{}", surveyed[i].first_absent,
                column.name, is_axis ? "" : " If that is a label, say so with --columns");
  }
}

/// Detects a file that was truncated within its last row, by comparing that row with the others.
class TruncationCheck {
 public:
  /// Lines checked at the top, besides the last ones.
  static constexpr int64_t kLinesWatched = 1000;

  void add(const Lines& lines, std::span<const std::string_view> cells) {
    const size_t mark = cells.back().find_last_of(".,");
    const RowForm form{cells.size(),
                       mark == std::string_view::npos ? 0 : cells.back().size() - mark};
    if (rows_++ > 0)
      min_ = {std::min(min_.cells, last_.cells), std::min(min_.decimals, last_.decimals)};
    if (rows_ > 1) max_decimals_ = std::max(max_decimals_, last_.decimals);
    last_ = form;
    line_ = lines.line();
    number_ = lines.number();
    is_number_ = parse_number(cells.back()).has_value() &&
                 std::isdigit(static_cast<unsigned char>(line_.back())) != 0;
  }

  void check(std::string_view text) const {
    constexpr int64_t kMinRowsToJudge = 10;
    const bool lost_decimals = min_.decimals == max_decimals_ && last_.decimals < min_.decimals;
    if (rows_ < kMinRowsToJudge || line_.end() != text.end() || !is_number_ ||
        (last_.cells >= min_.cells && !lost_decimals))
      return;
    throw Error(
        "line {}: it is shorter than every other row, and has no line ending. Is it cut short?",
        number_);
  }

 private:
  struct RowForm {
    size_t cells = SIZE_MAX, decimals = SIZE_MAX;
  };
  RowForm last_, min_;
  size_t max_decimals_ = 0;
  std::string_view line_;
  int64_t rows_ = 0, number_ = 0;
  bool is_number_ = false;
};

Dialect checked_dialect(std::string_view text, const FieldOptions& options) {
  if (const size_t at = utf8_content(text).find('\0'); at != std::string_view::npos)
    throw Error("its byte {} is zero, so it is damaged or not text", at);
  if (lower_case(text.substr(0, 5)) == "ncols")
    throw Error("it is a raster of heights, not a list of points");
  std::optional<Dialect> dialect = Dialect::of(text);
  if (!dialect) {
    throw Error(
        "no line near its top has three numbers for x, y and z, separated by spaces, tabs, commas "
        "or semicolons and without thousands separators");
  }
  if (dialect->may_split_decimals && options.columns.empty() &&
      options.trained_columns.size() != dialect->row_width) {
    throw Error(
        "its commas could be separators or decimal marks: give --columns if its numbers are whole, "
        "or else separate them with semicolons");
  }
  const size_t names = dialect->header.size();
  const bool fits =
      dialect->separator == kWhitespace ? names == dialect->row_width : names >= dialect->row_width;
  if (!fits && !options.columns.empty()) dialect->header.clear();
  return *dialect;
}

Survey survey(const TextRows& rows, std::string_view text, bool is_pts, Table& table) {
  Survey result{std::vector<ColumnSurvey>(table.columns.size()),
                std::vector<NumberMarks>(table.columns.size())};
  std::vector<ColumnSurvey>& surveyed = result.columns;
  TruncationCheck truncation;
  const auto claimed = rows.for_each([&](const Lines& lines, const auto& cells) {
    ++table.rows;
    result.outer_rows.add(lines);
    if (lines.number() < TruncationCheck::kLinesWatched || text.end() - lines.line().end() < 4096)
      truncation.add(lines, cells);
    for (size_t i = 0; i < surveyed.size(); ++i) {
      Column& column = table.columns[i];
      if (i >= cells.size() && surveyed[i].first_absent == 0)
        surveyed[i].first_absent = lines.number();
      const std::optional<double> value = i < cells.size() ? parse_number(cells[i]) : std::nullopt;
      if (value) {
        result.marks[i].add(cells[i], *value, lines.number());
        surveyed[i].fits_int =
            surveyed[i].fits_int && *value == std::floor(*value) && std::abs(*value) < 0x1p31;
        column.has_numbers = true;
        column.is_rounded =
            column.is_rounded || (std::abs(*value) > 0x1p53 && cells[i].size() > 15);
        continue;
      }
      surveyed[i].fits_int = false;
      if (i < cells.size() && !column.is_text() && !is_missing(cells[i]))
        column.first_text_cell = fmt::format("line {} has {}", lines.number(), excerpt(cells[i]));
    }
  });
  // Outside PTS, a lone number that is too small may be a title.
  if (const auto held = static_cast<double>(table.rows);
      claimed > held || (is_pts && claimed && claimed != held))
    throw Error("it counts {} points, but holds {}: is it cut short?", *claimed, table.rows);
  if (table.rows == 0) throw Error("it has no rows");
  truncation.check(text);
  check_limits(table.rows);
  return result;
}

Table read(std::string_view text, const FieldOptions& options, bool is_pts) {
  const Dialect dialect = checked_dialect(text, options);
  // --columns may name a last label that no row has.
  const size_t width =
      !dialect.header.empty()
          ? dialect.header.size()
          : std::clamp(options.columns.size(), dialect.row_width, dialect.row_width + 1);
  check_limits(0, width);
  const TextRows rows(text, dialect, width, is_pts);
  Table table{std::vector<Column>(width, {.has_numbers = false})};
  if (!rows.footer().empty())
    table.notes.push_back(fmt::format("it is read up to its footer, {}", excerpt(rows.footer())));
  for (size_t i = 0; i < dialect.header.size(); ++i) table.columns[i].name = dialect.header[i];

  const auto [surveyed, marks, outer_rows] = survey(rows, text, is_pts, table);
  for (size_t i = 0; i < surveyed.size(); ++i) {
    if (surveyed[i].fits_int) table.columns[i].type = at::kInt;
  }
  table.for_each = [rows, width](const Table::Visitor& visit) {
    std::vector<double> values(width);
    rows.for_each([&](const Lines& /*lines*/, std::vector<std::string_view>& cells) {
      cells.resize(width);
      for (size_t i = 0; i < width; ++i) values[i] = parse_number(cells[i]).value_or(NAN);
      visit({values, cells});
    });
  };
  if (is_pts && dialect.header.empty()) name_pts_columns(table, options);
  name_columns(table, options, /*is_text=*/true);

  const ColumnMap column_map = ColumnMap::of(table, {.ignore_labels = true});
  refuse_short_rows(table, surveyed, column_map, dialect.separator, options);
  refuse_ambiguous_marks(marks, column_map);
  if (dialect.header.empty()) outer_rows.refuse_titles(table, column_map);
  read_units(column_map, table);
  for (const Column& column : table.columns) {
    if (!is_label_name(column.name) || column.has_numbers || !column.is_text()) continue;
    table.notes.push_back(fmt::format("{} in the column '{}', but labels must be codes",
                                      column.first_text_cell, column.name));
  }
  return table;
}

}  // namespace

Table read_text(std::string_view bytes, const FieldOptions& options) {
  return read(bytes, options, /*is_pts=*/false);
}

Table read_pts(std::string_view bytes, const FieldOptions& options) {
  return read(bytes, options, /*is_pts=*/true);
}

}  // namespace pointveil::io
