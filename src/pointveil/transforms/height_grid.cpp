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

HeightGrid::HeightGrid(const Tensor& places, float side, std::span<const HeightRange> heights)
    : cells_(ops::voxelise(places * at::tensor({1 / side, 1 / side, 0.F}))),
      cell_of_(elements<int64_t>(cells_.rows)),
      own_(cells_.keys.size(0)),
      around_(own_.size()),
      floors_(own_.size(), HeightRange().low) {
  for (size_t i = 0; i < heights.size(); ++i) own_[cell_of_[i]].include(heights[i]);
  const Tensor window = ops::window_rows(cells_.keys, cells_.keys, {});
  const auto rows = window.accessor<int32_t, 2>();
  for (int64_t cell = 0; cell < rows.size(0); ++cell) {
    std::array<float, 9> lows{};
    size_t count = 0;
    for (int64_t place = 1; place < rows.size(1); place += 3) {  // those at z = 0
      if (rows[cell][place] < 0 || own_[rows[cell][place]].empty()) continue;
      around_[cell].include(own_[rows[cell][place]]);
      lows[count++] = own_[rows[cell][place]].low;
    }
    std::sort(lows.begin(), lows.begin() + count);
    if (count > 0) floors_[cell] = lows[(count - 1) / 2];
  }
}

HeightGrid HeightGrid::coarser(float factor) const {
  return {ops::voxel_coordinates(cells_.keys).to(at::kFloat), factor, own_};
}

}  // namespace pointveil::transforms
