// Reads PTX. Each scan has its grid's size, its pose, and then one row for each grid cell.

#include "pointveil/io/readers.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kColumnsWithColour = 7;

/// Returns the rows of the matrix that multiplies [x y z 1] from the right. The four lines before
/// it repeat the pose as a position and axes.
std::array<Vec3, 4> read_pose(TextScanner& text) {
  std::array<Vec3, 4> pose{};
  for (size_t line = 0; line < 8; ++line) {
    text.expect_line("the end of a scan's header");
    pose.at(line % 4) = text.point();
  }
  return pose;
}

/// `visit` receives x, y, z, intensity, red, green and blue, and how many of those the row has.
template <typename Visit>
void for_each_point(std::string_view bytes, const Visit& visit) {
  for (TextScanner text(bytes); text.next_line();) {
    const int64_t columns = text.count();
    if (text.has_word()) text.fail("a scan must begin with its number of columns, alone on a line");
    text.expect_line("its number of rows");
    const double cells = static_cast<double>(columns) * static_cast<double>(text.count());
    check_limits(static_cast<int64_t>(std::min(cells, 1e18)));
    const std::array<Vec3, 4> pose = read_pose(text);

    for (auto remaining = static_cast<int64_t>(cells); remaining > 0; --remaining) {
      text.expect_line("the last point that its header counts");
      const Vec3 local = text.point();
      std::array<double, kColumnsWithColour> values{NAN, NAN, NAN, text.number(), NAN, NAN, NAN};
      size_t width = 4;
      if (text.has_word()) {
        while (width < kColumnsWithColour) values.at(width++) = text.number();
      }
      for (size_t i = 0; i < 3 && local != Vec3{}; ++i) {  // 0 0 0 is a pulse without a return
        values[i] =
            local[0] * pose[0][i] + local[1] * pose[1][i] + local[2] * pose[2][i] + pose[3][i];
      }
      visit(values, width);
    }
  }
}

}  // namespace

Table read_ptx(std::string_view bytes, const FieldOptions& /*options*/) {
  Table table{{{"x"}, {"y"}, {"z"}, {"intensity"}, {"red"}, {"green"}, {"blue"}}};
  size_t max_width = 4;
  for_each_point(bytes, [&](const auto& /*values*/, size_t width) {
    ++table.rows;
    max_width = std::max(max_width, width);
  });
  if (table.rows == 0) throw Error("it holds no scan");
  table.columns.resize(max_width);
  table.for_each = [bytes, max_width](const Table::Visitor& visit) {
    for_each_point(
        bytes, [&](const auto& values, size_t) { visit({std::span(values).first(max_width)}); });
  };
  return table;
}

}  // namespace pointveil::io
