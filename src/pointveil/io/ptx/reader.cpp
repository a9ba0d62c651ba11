// PTX: for each scan its grid's size, its pose, and then a row for each cell of the grid.

#include "pointveil/io/readers.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kWithColour = 7;

/// Rows of a matrix that multiplies [x y z 1] from the right. The scanner's position and axes come
/// first, and say the same.
std::array<Vec3, 4> read_pose(TextScanner& text) {
  std::array<Vec3, 4> pose{};
  for (size_t line = 0; line < 8; ++line) {
    text.expect_line("the end of a scan's header");
    pose.at(line % 4) = text.point();
  }
  return pose;
}

/// `visit` gets x, y, z, intensity, red, green and blue, and how many of them the row has.
template <typename Visit>
void for_each_point(std::string_view bytes, const Visit& visit) {
  for (TextScanner text(bytes); text.next_line();) {
    const int64_t columns = text.count();
    if (text.has_word()) text.fail("a scan must begin with its number of columns, alone on a line");
    text.expect_line("its number of rows");
    const double cells = static_cast<double>(columns) * static_cast<double>(text.count());
    check_limits(static_cast<int64_t>(std::min(cells, 1e18)));
    const std::array<Vec3, 4> pose = read_pose(text);

    for (auto left = static_cast<int64_t>(cells); left > 0; --left) {
      text.expect_line("the last point that its header counts");
      const Vec3 local = text.point();
      std::array<double, kWithColour> values{NAN, NAN, NAN, text.number(), NAN, NAN, NAN};
      size_t width = 4;
      if (text.has_word()) {
        while (width < kWithColour) values.at(width++) = text.number();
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

Table read_ptx(std::string_view bytes, const FieldOptions& /*choice*/) {
  Table table{{{"x"}, {"y"}, {"z"}, {"intensity"}, {"red"}, {"green"}, {"blue"}}};
  size_t widest = 4;
  for_each_point(bytes, [&](const auto& /*values*/, size_t width) {
    ++table.rows;
    widest = std::max(widest, width);
  });
  if (table.rows == 0) throw Error("it holds no scan");
  table.columns.resize(widest);
  table.for_each = [bytes, widest](const Table::Visitor& visit) {
    for_each_point(bytes,
                   [&](const auto& values, size_t) { visit({std::span(values).first(widest)}); });
  };
  return table;
}

}  // namespace pointveil::io
