#include "pointveil/transforms/scene_features.h"

#include <cmath>
#include <vector>

#include "pointveil/transforms/height_grid.h"

namespace pointveil::transforms {

Tensor paper_features(const Tensor& metres, const Tensor& attributes) {
  return at::cat({attributes.slice(1, kRed, kIntensity).nan_to_num(), metres}, 1);
}

Tensor local_features(const Tensor& xyz, const Tensor& attributes, const Tensor& is_noise) {
  constexpr int64_t kHeights = 8;
  const auto points = xyz.accessor<float, 2>();
  std::vector<HeightRange> heights = heights_of(xyz);
  if (is_noise.defined()) {
    const Tensor noise = is_noise.nonzero();
    for (const int64_t point : elements<int64_t>(noise)) heights[point] = {};
  }
  std::vector<HeightGrid> grids{HeightGrid(xyz, 1, heights)};
  for (const float factor : {2.F, 4.F, 4.F}) grids.push_back(grids.back().coarser(factor));

  const Tensor pointwise = at::empty({points.size(0), kLocalFeatures - kHeights}, at::kFloat);
  for (const Channel& channel : standard_channels())
    write_features(channel, xyz, attributes, pointwise);
  const Tensor gaps = at::empty({points.size(0), kHeights}, at::kFloat);
  at::parallel_for(0, points.size(0), 4096, [&](int64_t begin, int64_t end) {
    auto rows = pointwise.accessor<float, 2>();
    float* next_gap = gaps.data_ptr<float>() + begin * kHeights;
    for (int64_t i = begin; i < end; ++i) {
      for (int axis = 0; axis < 3; ++axis)
        rows[i][rows.size(1) - 3 + axis] = 2 * (points[i][axis] - std::floor(points[i][axis])) - 1;

      const float z = points[i][2];
      int64_t cell = i;
      for (const HeightGrid& grid : grids) {
        cell = grid.cell_of(cell);
        *next_gap++ = z - grid.around(cell).low;
        *next_gap++ =
            &grid == &grids.back() ? grids[0].around_item(i).high - z : z - grid.floor(cell);
      }
    }
  });
  gaps.nan_to_num_(0, 0, 0);  // where all the surrounding points are noise
  return at::cat({pointwise, gaps.abs().mul_(4).add_(1).log_().mul_(gaps.sign()).div_(2)}, 1);
}

}  // namespace pointveil::transforms
