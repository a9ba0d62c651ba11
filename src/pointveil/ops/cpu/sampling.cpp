#include <algorithm>
#include <array>
#include <limits>

#include "pointveil/ops/cpu/axes.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/sampling.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// Lowers `nearest` to each point's distance from `last`, and returns the first row of the maximum.
int64_t update_and_pick(const Axes& cloud, int64_t last, float* nearest) {
  const std::array point{cloud.x[last], cloud.y[last], cloud.z[last]};
  const float* x = cloud.x.data();
  const float* y = cloud.y.data();
  const float* z = cloud.z.data();
  const int64_t size = cloud.padded_size;

  Floats farthest = splat(-1);
  for (int64_t i = 0; i < size; i += kLanes) {
    const Floats distance = squared_distance(point.data(), load(x + i), load(y + i), load(z + i));
    const Floats lowered = hn::Min(load(nearest + i), distance);
    store(lowered, nearest + i);
    farthest = hn::Max(farthest, lowered);
  }
  // Searching again is cheaper than carrying rows through the loop above.
  farthest = hn::MaxOfLanes(kF, farthest);
  for (int64_t i = 0;; i += kLanes) {
    const int64_t lane = hn::FindFirstTrue(kF, load(nearest + i) == farthest);
    if (lane >= 0) return i + lane;
  }
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(update_and_pick);

Tensor farthest_points(const Tensor& xyz, int64_t count) {
  Axes cloud;
  cloud.assign(xyz.data_ptr<float>(), xyz.size(0), 0);
  constexpr float kOutOfTheRace = -1;  // for padding, and for points already chosen
  std::vector<float> nearest(cloud.padded_size, kOutOfTheRace);
  std::fill_n(nearest.begin(), cloud.size, std::numeric_limits<float>::infinity());

  Tensor rows = at::zeros({count}, at::kLong);
  const auto picks = elements<int64_t>(rows);
  for (int64_t i = 1; i < count; ++i) {
    nearest[picks[i - 1]] = kOutOfTheRace;
    picks[i] = HWY_DYNAMIC_DISPATCH(update_and_pick)(cloud, picks[i - 1], nearest.data());
  }
  return rows;
}

}  // namespace pointveil::ops::cpu
#endif
