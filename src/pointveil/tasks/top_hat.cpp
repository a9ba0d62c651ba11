#include "pointveil/tasks/top_hat.h"

namespace pointveil {
namespace {

/// The maximum of `grid` [1, X, Y] over a square window, which is separable.
Tensor dilate(Tensor grid, int64_t radius) {
  for (int axis = 0; axis < 2; ++axis)
    grid = at::max_pool1d(grid, 2 * radius + 1, /*stride=*/1, radius).mT().contiguous();
  return grid;
}

}  // namespace

Tensor top_hat_heights(const Tensor& xyz, const Tensor& is_noise, std::span<const int64_t> radii) {
  const auto cell = (xyz.slice(1, 0, 2) / kTopHatCell).to(at::kLong).unbind(1);
  const int64_t rows = cell[0].max().item<int64_t>() + 1;
  const int64_t columns = cell[1].max().item<int64_t>() + 1;
  const Tensor index = cell[0] * columns + cell[1];
  const Tensor z = xyz.select(1, 2);
  const Tensor lowest = at::full({rows * columns}, INFINITY, z.options())
                            .scatter_reduce(0, index, z.masked_fill(is_noise, INFINITY), "amin")
                            .view({1, rows, columns});
  std::vector<Tensor> heights;
  for (const int64_t radius : radii) {
    const Tensor eroded = -dilate(-lowest, radius);
    const Tensor opened = dilate(eroded.masked_fill(eroded.isinf(), -INFINITY), radius);
    heights.push_back(z - gather_rows(opened.flatten(), index));
  }
  return at::stack(heights, 1).nan_to_num(0, 0, 0);
}

Tensor ordinal_heights(const Tensor& xyz, const Tensor& is_noise, const Tensor& rows) {
  const Tensor heights = gather_rows(top_hat_heights(xyz, is_noise, kOpeningRadii), rows);
  const Tensor thresholds = (at::arange(kHeightThresholds) - 2).exp2();
  return (heights.unsqueeze(2) > thresholds).flatten(1);
}

}  // namespace pointveil
