#pragma once

#include "pointveil/data/scenes/scan.h"
#include "support/support.h"

namespace pointveil::test {

/// A flat grid of `side` x `side` points, a metre apart, that starts at `corner`. The point in
/// column x and row y has the label `code(x, y)`.
inline data::Scan grid_scan(
    const Vec3& corner, int side,
    const std::function<int32_t(int, int)>& code = [](int, int) { return 2; }) {
  std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
      "property double z\nproperty int label\nend_header\n",
      side * side);
  for (int i = 0; i < side * side; ++i) {
    const int x = i / side;
    const int y = i % side;
    text += fmt::format("{} {} {} {}\n", corner[0] + x, corner[1] + y, corner[2], code(x, y));
  }
  const Scratch scratch;
  const Path path = scratch.write("grid.ply", text);
  return data::Scan::read({path, [&] { return io::ScanFile::open(path); }}, {}, {},
                          data::Scan::Keep::kPoints, Monitor());
}

}  // namespace pointveil::test
