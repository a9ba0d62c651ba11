#include "pointveil/ops/sampling.h"

#include <limits>

#include "pointveil/core/context.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/gpu/kernels.h"
#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

Tensor reference_fps(const Tensor& xyz, int64_t count) {
  const Tensor picks = at::zeros({count}, xyz.options().dtype(at::kLong));
  Tensor nearest = at::full({xyz.size(0)}, std::numeric_limits<float>::infinity(), xyz.options());
  for (int64_t i = 1; i < count; ++i) {
    const Tensor last = picks.narrow(0, i - 1, 1);
    nearest = at::minimum(nearest, squared_distances(xyz.index_select(0, last), xyz)[0]);
    nearest.index_fill_(0, last, -1);  // below its duplicates, which are at distance 0
    picks[i].copy_(nearest.argmax());
  }
  return picks;
}

Tensor dispatch_fps(const Tensor& xyz, int64_t count) {
  if (suits_gpu_kernels(xyz)) return gpu::farthest_points(xyz.contiguous(), count);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz)) return cpu::farthest_points(xyz.contiguous(), count);
  }
  return reference_fps(xyz, count);
}

}  // namespace

Tensor farthest_points(const Tensor& xyz, int64_t count) {
  check_cloud("farthest_points", "xyz", xyz);
  if (count < 1) throw Error("farthest_points: count must be at least 1, but is {}", count);
  return repeat_to(dispatch_fps(xyz.detach(), std::min(count, xyz.size(0))), count);
}

}  // namespace pointveil::ops
