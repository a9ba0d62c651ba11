#include "pointveil/io/text/number_marks.h"

#include <cmath>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

using MarkUse = NumberMarks::Use NumberMarks::*;

bool could_separate_thousands(std::string_view cell, size_t mark) {
  const size_t start = cell.find_first_not_of("+-");
  return mark > start && mark - start <= 3 && cell[start] != '0' && cell.size() == mark + 4 &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

/// Merges the statistics of the columns at `indices`.
NumberMarks merged(std::span<const NumberMarks> columns, std::span<const size_t> indices) {
  NumberMarks total;
  for (const size_t index : indices) {
    const NumberMarks& column = columns[index];
    for (const MarkUse use : {&NumberMarks::comma, &NumberMarks::point}) {
      if ((total.*use).first_line == 0) total.*use = column.*use;
    }
    total.unmarked += column.unmarked;
    total.has_unmarked_thousands = total.has_unmarked_thousands || column.has_unmarked_thousands;
  }
  return total;
}

/// "5,096" beside "328" could be 5096 with a thousands separator, or 5.096 in a file that drops
/// trailing zeros.
void refuse_thousands(const NumberMarks& marks, MarkUse use) {
  const NumberMarks::Use& mark = marks.*use;
  if (mark.first_line == 0 || marks.unmarked == 0 || marks.has_unmarked_thousands) return;
  throw Error(
      "line {} has {} beside whole numbers, so its {} could be a decimal mark or a thousands "
      "separator: save it without thousands separators, or with decimals in every number",
      mark.first_line, excerpt(mark.first_cell), use == &NumberMarks::comma ? "comma" : "point");
}

}  // namespace

void NumberMarks::add(std::string_view cell, double value, int64_t line) {
  const auto* at = std::ranges::find_if(
      cell, [](char character) { return character == ',' || character == '.'; });
  if (at == cell.end()) {
    unmarked += std::abs(value) >= 1 && std::abs(value) < 1000 ? 1 : 0;
    has_unmarked_thousands =
        has_unmarked_thousands || (std::isfinite(value) && std::abs(value) >= 1000);
    return;
  }
  Use& use = *at == ',' ? comma : point;
  if (use.cells++ == 0) {
    use.first_line = line;
    use.first_cell = cell;
  }
  use.is_decimal = use.is_decimal || !could_separate_thousands(cell, at - cell.begin());
}

void refuse_ambiguous_marks(std::span<const NumberMarks> columns, const ColumnMap& column_map) {
  const NumberMarks axes = merged(columns, column_map.xyz);
  if (axes.comma.first_line > 0 && axes.point.first_line > 0) {
    throw Error(
        "line {} has a comma in a coordinate, and line {} a point: use one decimal mark, and no "
        "thousands separator",
        axes.comma.first_line, axes.point.first_line);
  }
  const auto is_decimal = [&](MarkUse use) {
    return std::ranges::any_of(columns, [&](const NumberMarks& c) { return (c.*use).is_decimal; });
  };
  const bool doubts_comma = !is_decimal(&NumberMarks::comma);
  const bool doubts_point = !is_decimal(&NumberMarks::point);
  if (doubts_comma) refuse_thousands(axes, &NumberMarks::comma);

  std::vector<std::optional<size_t>> used(column_map.xyz.begin(), column_map.xyz.end());
  used.insert(used.end(), {column_map.intensity, column_map.colour[0], column_map.colour[1],
                           column_map.colour[2]});
  for (const std::optional<size_t>& index : used) {
    if (!index) continue;
    const NumberMarks& column = columns[*index];
    if (doubts_comma) refuse_thousands(column, &NumberMarks::comma);
    // A point is the usual decimal mark, so a few integers are no reason to doubt it.
    if (doubts_point && column.point.cells >= 10 &&
        column.unmarked >= std::max<int64_t>(3, column.point.cells / 100))
      refuse_thousands(column, &NumberMarks::point);
  }
}

}  // namespace pointveil::io
