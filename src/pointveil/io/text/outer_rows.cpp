#include "pointveil/io/text/outer_rows.h"

#include <cmath>

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

/// Whether three numbers form a date, with the year first or last.
bool is_date(Vec3 numbers) {
  if (numbers[2] > 31) std::swap(numbers[0], numbers[2]);
  const auto [low, high] = std::minmax(numbers[1], numbers[2]);
  return numbers[0] >= 1970 && numbers[0] <= 2100 && low >= 1 && low <= 12 && high <= 31;
}

/// Statistics of the rows that are certainly points.
struct InnerPoints {
  Bounds bounds;
  int64_t count = 0, with_decimals = 0;

  void add(const Vec3& point) {
    if (!std::isfinite(point[0] + point[1] + point[2])) return;
    if (count++ == 0) bounds = {point, point};
    bounds.include({point, point});
    with_decimals +=
        std::ranges::any_of(point, [](double v) { return v != std::floor(v); }) ? 1 : 0;
  }

  bool suggest_title(const Vec3& numbers) const {
    constexpr int64_t kMinPointsToCheck = 10;
    if (count == 0 || numbers == Vec3{}) return false;  // scanners write 0 0 0 for no return
    double extent = 0;
    double distance_outside = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      extent = std::max(extent, bounds.max[axis] - bounds.min[axis]);
      distance_outside = std::max(
          {distance_outside, numbers[axis] - bounds.max[axis], bounds.min[axis] - numbers[axis]});
    }
    const bool have_decimals = 10 * with_decimals >= 9 * count;
    if (is_date(numbers)) return have_decimals || distance_outside > extent / 10;
    return count >= kMinPointsToCheck && have_decimals && distance_outside > extent;
  }
};

}  // namespace

void OuterRows::add(const Lines& lines) {
  constexpr size_t kFirstRows = 3;
  if (outer_.size() <= kFirstRows) outer_.emplace_back();
  outer_.back() = {rows_++, lines.number(), lines.line()};
}

void OuterRows::refuse_titles(const Table& table, const ColumnMap& column_map) const {
  const auto has_no_decimal_point = [](const OuterRow& outer) {
    return outer.text.find('.') == outer.text.npos;
  };
  if (std::ranges::none_of(outer_, has_no_decimal_point)) return;

  const auto is_integer = [](std::string_view cell) {
    return number_in<int64_t>(cell).has_value();
  };
  std::vector<std::pair<const OuterRow*, Vec3>> suspects;
  InnerPoints inner;
  int64_t number = 0;
  table.for_each([&](const Row& row) {
    const auto& [x, y, z] = column_map.xyz;
    const Vec3 point{row.values[x], row.values[y], row.values[z]};
    const auto outer = std::ranges::find(outer_, number++, &OuterRow::row);
    if (outer != outer_.end() && is_integer(row.cells[x]) && is_integer(row.cells[y]) &&
        is_integer(row.cells[z])) {
      suspects.emplace_back(&*outer, point);
    } else {
      inner.add(point);
    }
  });
  if (inner.count == 0) {  // In a very short file, compare dates with the other outer rows.
    for (const auto& suspect : suspects) {
      if (!is_date(suspect.second)) inner.add(suspect.second);
    }
  }
  for (const auto& [outer, numbers] : suspects) {
    if (!inner.suggest_title(numbers)) continue;
    throw Error(
        "line {}: {} looks like a date or a title, and not like the points: put # before it, or "
        "give it decimals if it is a point",
        outer->line, excerpt(outer->text));
  }
}

}  // namespace pointveil::io
