#include "pointveil/transforms/ground_plane.h"

#include <algorithm>

#include "pointveil/ops/voxels.h"

namespace pointveil::transforms {

std::array<double, 2> ground_slope(const Tensor& xyz, double side) {
  constexpr size_t kMinPairs = 20;
  const auto cells = ops::voxelise((xyz - xyz.amin(0)) * at::tensor({1 / side, 1 / side, 0.}));
  const Tensor lowest =
      at::zeros({cells.keys.size(0)})
          .scatter_reduce(0, cells.rows, xyz.select(1, 2), "amin", /*include_self=*/false);
  const auto keys = elements<int64_t>(cells.keys);
  const auto heights = elements<float>(lowest);

  std::array<double, 2> slope{};
  for (size_t axis = 0; const int64_t step : {ops::voxel_key(1, 0, 0), ops::voxel_key(0, 1, 0)}) {
    std::vector<float> rises;
    for (size_t cell = 0; cell < keys.size(); ++cell) {
      const auto next = std::ranges::lower_bound(keys, keys[cell] + step);
      if (next != keys.end() && *next == keys[cell] + step)
        rises.push_back(heights[next - keys.begin()] - heights[cell]);
    }
    if (rises.size() < kMinPairs) return {};
    const auto median = rises.begin() + std::ssize(rises) / 2;
    std::ranges::nth_element(rises, median);
    slope[axis++] = *median / side;
  }
  return slope;
}

}  // namespace pointveil::transforms
