#include "pointveil/transforms/elastic.h"

namespace pointveil::transforms {

Tensor distort_elastically(const Tensor& xyz, double granularity, double magnitude,
                           Random& random) {
  const Tensor nodes = (xyz.abs().amax(0) / granularity).floor() + 3;
  const auto along = [&](int64_t axis) { return nodes[axis].item<int64_t>(); };
  Tensor field = at::randn({1, 3, along(0), along(1), along(2)}, random.generator());
  for (int pass = 0; pass < 2; ++pass) {
    field = at::avg_pool3d(field, /*kernel_size=*/3, /*stride=*/1, /*padding=*/1);
  }
  // grid_sampler takes coordinates from -1 to 1, with the field's last dimension first.
  const Tensor grid = (xyz / ((nodes - 1) * granularity)).flip(1).view({1, 1, 1, -1, 3});
  const Tensor shifts = at::grid_sampler(field, grid, /*interpolation_mode: linear*/ 0,
                                         /*padding_mode: zeros*/ 0, /*align_corners=*/true);
  return xyz + magnitude * shifts.view({3, -1}).t();
}

}  // namespace pointveil::transforms
