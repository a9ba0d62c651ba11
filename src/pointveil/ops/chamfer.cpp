#include "pointveil/ops/chamfer.h"

#include <limits>
#include <vector>

#include "pointveil/core/context.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

/// Validates `sets`, and fills in its sizes if they are undefined.
PointSets checked(std::string_view name, const PointSets& sets, int64_t pairs) {
  const Tensor& xyz = sets.xyz;
  if (xyz.dim() != 3 || xyz.size(0) != pairs || xyz.size(1) < 1 || xyz.size(2) != 3) {
    throw Error("chamfer_distance: {} must be [{}, n, 3] with n of at least 1, but is {}", name,
                pairs, xyz.sizes());
  }
  if (!sets.sizes.defined()) {
    return {xyz, at::full({pairs}, xyz.size(1), xyz.options().dtype(at::kLong))};
  }
  if (sets.sizes.sizes() != at::IntArrayRef{pairs} || sets.sizes.scalar_type() != at::kLong ||
      sets.sizes.lt(0).logical_or(sets.sizes.gt(xyz.size(1))).any().item<bool>()) {
    throw Error("chamfer_distance: the sizes of {} must be int64 [{}], from 0 to {}", name, pairs,
                xyz.size(1));
  }
  return {xyz, sets.sizes.contiguous()};
}

/// bool [P, n]: true for the points that are not padding.
Tensor valid_mask(const PointSets& sets) {
  return at::arange(sets.xyz.size(1), sets.sizes.options()) < sets.sizes.unsqueeze(1);
}

/// For each point of `from`, its nearest in `to`: [P, n, 3].
Tensor nearest_points(const PointSets& from, const PointSets& to) {
  constexpr int64_t kPairsPerChunk = 1 << 22;
  const int64_t sets = std::max<int64_t>(1, kPairsPerChunk / (from.xyz.size(1) * to.xyz.size(1)));
  const auto sources = from.xyz.detach().split(sets);
  const auto targets = to.xyz.detach().split(sets);
  const auto padding = valid_mask(to).logical_not().unsqueeze(1).split(sets);
  std::vector<Tensor> rows;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Tensor distances = squared_distances(sources[i], targets[i]);
    rows.push_back(
        distances.masked_fill(padding[i], std::numeric_limits<float>::infinity()).argmin(2));
  }
  return to.xyz.gather(1, at::cat(rows).unsqueeze(2).expand_as(from.xyz));
}

Tensor reference_one_way(const PointSets& from, const PointSets& to) {
  const Tensor nearest = nearest_points(from, to);
  const Tensor matched = valid_mask(from).logical_and(to.sizes.gt(0).unsqueeze(1)).unsqueeze(2);
  return at::where(matched, from.xyz - nearest, 0).square().sum({1, 2}) / from.sizes.clamp_min(1);
}

}  // namespace

Tensor chamfer_distance(const PointSets& a, const PointSets& b) {
  const int64_t pairs = a.xyz.dim() > 0 ? a.xyz.size(0) : 0;
  const PointSets first = checked("a", a, pairs);
  const PointSets second = checked("b", b, pairs);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(a.xyz) && suits_cpu_kernels(b.xyz)) {
      return cpu::chamfer_distance(first, second);
    }
  }
  return reference_one_way(first, second) + reference_one_way(second, first);
}

Tensor chamfer_l1_distance(const Tensor& a, const Tensor& b) {
  const int64_t pairs = a.dim() > 0 ? a.size(0) : 0;
  const auto one_way = [](const PointSets& from, const PointSets& to) {
    return (from.xyz - nearest_points(from, to)).norm(2, 2).mean(1);  // whose gradient at 0 is 0
  };
  const PointSets first = checked("a", {a}, pairs);
  const PointSets second = checked("b", {b}, pairs);
  return (one_way(first, second) + one_way(second, first)) / 2;
}

}  // namespace pointveil::ops
