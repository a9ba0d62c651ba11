#include "pointveil/ops/neighbours.h"

#include <vector>

#include "pointveil/core/context.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

Neighbours reference(const Tensor& queries, const Tensor& xyz, int64_t k) {
  constexpr int64_t kPairsAtOnce = 1 << 22;
  std::vector<Tensor> rows;
  std::vector<Tensor> distances;
  for (const Tensor& some : queries.split(std::max<int64_t>(1, kPairsAtOnce / xyz.size(0)))) {
    const auto [sorted, order] = squared_distances(some, xyz).sort(/*stable=*/true, 1, false);
    rows.push_back(order.narrow(1, 0, k).clone());
    distances.push_back(sorted.narrow(1, 0, k).clone());
  }
  return {at::cat(rows), at::cat(distances)};
}

Neighbours distinct_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz)) {
      return cpu::nearest_neighbours(queries.contiguous(), xyz.contiguous(), k);
    }
  }
  return reference(queries, xyz, k);
}

}  // namespace

Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  check_cloud("nearest_neighbours", "queries", queries);
  check_cloud("nearest_neighbours", "xyz", xyz);
  if (k < 1) throw Error("nearest_neighbours: k must be at least 1, but is {}", k);
  const auto found = distinct_neighbours(queries.detach(), xyz.detach(), std::min(k, xyz.size(0)));
  return {repeat_to(found.rows, k), repeat_to(found.squared_distances, k)};
}

Interpolation Interpolation::between(const Tensor& sources, const Tensor& queries) {
  const auto nearest = nearest_neighbours(queries, sources, std::min<int64_t>(3, sources.size(0)));
  const Tensor closeness = (nearest.squared_distances + 1e-8).reciprocal();
  return {nearest.rows, closeness / closeness.sum(1, /*keepdim=*/true)};
}

Tensor Interpolation::apply(const Tensor& features) const {
  return (gather_rows(features, rows) * weights.unsqueeze(-1)).sum(1);
}

}  // namespace pointveil::ops
