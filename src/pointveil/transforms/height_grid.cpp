#include "pointveil/transforms/height_grid.h"

#include <algorithm>
#include <array>

namespace pointveil::transforms {

std::vector<HeightRange> heights_of(const Tensor& xyz) {
  const auto points = xyz.accessor<float, 2>();
  std::vector<HeightRange> heights(points.size(0));
  for (int64_t i = 0; i < points.size(0); ++i) heights[i] = {points[i][2], points[i][2]};
  return heights;
}

HeightGrid::HeightGrid(const Tensor& positions, float side, std::span<const HeightRange> heights)
    : cells_(ops::voxelise(positions * at::tensor({1 / side, 1 / side, 0.F}))),
      cell_of_(elements<int64_t>(cells_.rows)),
      in_cell_(cells_.keys.size(0)),
      around_(in_cell_.size()),
      floors_(in_cell_.size(), HeightRange().low) {
  for (size_t i = 0; i < heights.size(); ++i) in_cell_[cell_of_[i]].include(heights[i]);
  const Tensor window = ops::window_rows(cells_.keys, cells_.keys, {});
  const auto rows = window.accessor<int32_t, 2>();
  for (int64_t cell = 0; cell < rows.size(0); ++cell) {
    std::array<float, 9> lows{};
    size_t count = 0;
    for (int64_t slot = 1; slot < rows.size(1); slot += 3) {  // the window's slots at z = 0
      if (rows[cell][slot] < 0 || in_cell_[rows[cell][slot]].empty()) continue;
      around_[cell].include(in_cell_[rows[cell][slot]]);
      lows[count++] = in_cell_[rows[cell][slot]].low;
    }
    std::sort(lows.begin(), lows.begin() + count);
    if (count > 0) floors_[cell] = lows[(count - 1) / 2];
  }
}

HeightGrid HeightGrid::coarser(float factor) const {
  return {ops::voxel_coordinates(cells_.keys).to(at::kFloat), factor, in_cell_};
}

}  // namespace pointveil::transforms
