#include "pointveil/ops/neighbours.h"

#include <vector>

#include "pointveil/core/context.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/gpu/kernels.h"
#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

/// Splits the queries so that each chunk's distance matrix has a bounded size.
std::vector<Tensor> query_chunks(const Tensor& queries, const Tensor& xyz) {
  const int64_t pairs_per_chunk = xyz.is_cpu() ? 1 << 22 : 1 << 25;
  return queries.split(std::max<int64_t>(1, pairs_per_chunk / xyz.size(0)));
}

Neighbours reference_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  std::vector<Tensor> rows;
  std::vector<Tensor> distances;
  for (const Tensor& chunk : query_chunks(queries, xyz)) {
    // Non-negative floats sort as their bits do. The row, in the low bits, breaks ties.
    const Tensor matrix = squared_distances(chunk, xyz);
    const Tensor sort_keys = matrix.view(at::kInt).to(at::kLong) * kMaxPoints +
                             at::arange(xyz.size(0), matrix.options().dtype(at::kLong));
    rows.push_back(std::get<1>(sort_keys.topk(k, 1, /*largest=*/false)));
    distances.push_back(matrix.gather(1, rows.back()));
  }
  return {at::cat(rows), at::cat(distances)};
}

Neighbours dispatch_knn(const Tensor& queries, const Tensor& xyz, int64_t k) {
  if (suits_gpu_kernels(xyz))
    return gpu::nearest_neighbours(queries.contiguous(), xyz.contiguous(), k);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz)) {
      // Building a tree costs as much as a few hundred brute-force queries.
      const bool is_small = xyz.size(0) <= 256 || queries.size(0) <= 256;
      const auto search = is_small ? cpu::nearest_neighbours : cpu::nearest_in_tree;
      return search(queries.contiguous(), xyz.contiguous(), k);
    }
  }
  return reference_neighbours(queries, xyz, k);
}

NeighbourLists radius_search_in_scene(const Tensor& queries, const Tensor& xyz,
                                      float squared_radius) {
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz)) {
      return cpu::points_within(queries.contiguous(), xyz.contiguous(), squared_radius);
    }
  }
  std::vector<Tensor> rows;
  std::vector sizes{at::zeros({1}, xyz.options().dtype(at::kLong))};
  for (const Tensor& chunk : query_chunks(queries, xyz)) {
    const Tensor near = squared_distances(chunk, xyz) < squared_radius;
    rows.push_back(near.nonzero().select(1, 1));
    sizes.push_back(near.sum(1));
  }
  return {at::cat(rows), at::cat(sizes).cumsum(0)};
}

Tensor ball_query_in_scene(const Tensor& queries, const Tensor& xyz, float squared_radius,
                           int64_t count) {
  if (suits_gpu_kernels(xyz))
    return gpu::ball_query(queries.contiguous(), xyz.contiguous(), squared_radius, count);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz))
      return cpu::ball_query(queries.contiguous(), xyz.contiguous(), squared_radius, count);
  }
  const NeighbourLists near = radius_search_in_scene(queries, xyz, squared_radius);
  const Tensor sizes = near.offsets.diff().unsqueeze(1);
  const Tensor slots = at::arange(count, sizes.options());
  const Tensor starts = near.offsets.slice(0, 0, -1).unsqueeze(1);
  return gather_rows(at::constant_pad_nd(near.rows, {0, 1}), starts + slots * (slots < sizes)) *
         (sizes > 0);
}

Interpolation inverse_distance_weights(const Neighbours& nearest) {
  const Tensor inverse_distances = (nearest.squared_distances + 1e-8).reciprocal();
  return {nearest.rows, inverse_distances / inverse_distances.sum(1, /*keepdim=*/true)};
}

/// Calls `search(queries, points, start of the points)` for each scene that has a query.
template <typename Search>
void for_each_scene(std::string_view op, const Scenes& queries, const Scenes& points,
                    const Search& search) {
  check_cloud(op, "queries", queries.xyz);
  check_same_device(op, queries.xyz, points.xyz);
  if (queries.count() != points.count()) {
    throw Error("{}: the queries are in {} scenes, but the points are in {}", op, queries.count(),
                points.count());
  }
  for (int64_t scene = 0; scene < queries.count(); ++scene) {
    if (queries.of(scene).size(0) == 0) continue;
    check_cloud(op, "each scene", points.of(scene));
    search(queries.of(scene).detach(), points.of(scene).detach(), points.start(scene));
  }
}

}  // namespace

Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  check_cloud("nearest_neighbours", "queries", queries);
  check_cloud("nearest_neighbours", "xyz", xyz);
  check_same_device("nearest_neighbours", queries, xyz);
  if (k < 1) throw Error("nearest_neighbours: k must be at least 1, but is {}", k);
  const auto neighbours = dispatch_knn(queries.detach(), xyz.detach(), std::min(k, xyz.size(0)));
  return {repeat_to(neighbours.rows, k), repeat_to(neighbours.squared_distances, k)};
}

Neighbours nearest_in_scenes(const Scenes& queries, const Scenes& points, int64_t k) {
  if (k < 1) throw Error("nearest_in_scenes: k must be at least 1, but is {}", k);
  std::vector<Tensor> rows;
  std::vector<Tensor> distances;
  for_each_scene("nearest_in_scenes", queries, points,
                 [&](const Tensor& scene_queries, const Tensor& xyz, int64_t start) {
                   const int64_t missing = std::max<int64_t>(0, k - xyz.size(0));
                   const Neighbours neighbours = dispatch_knn(scene_queries, xyz, k - missing);
                   rows.push_back(at::constant_pad_nd(neighbours.rows + start, {0, missing}, -1));
                   distances.push_back(
                       at::constant_pad_nd(neighbours.squared_distances, {0, missing}, INFINITY));
                 });
  return {at::cat(rows), at::cat(distances)};
}

NeighbourLists within_radius(const Scenes& queries, const Scenes& points, double radius) {
  if (!(radius >= 0))
    throw Error("within_radius: the radius must be at least 0, but is {}", radius);
  std::vector<Tensor> rows;
  std::vector sizes{at::zeros({1}, points.xyz.options().dtype(at::kLong))};
  for_each_scene("within_radius", queries, points,
                 [&](const Tensor& scene_queries, const Tensor& xyz, int64_t start) {
                   const NeighbourLists neighbours = radius_search_in_scene(
                       scene_queries, xyz, static_cast<float>(radius * radius));
                   rows.push_back(neighbours.rows + start);
                   sizes.push_back(neighbours.offsets.diff());
                 });
  return {at::cat(rows), at::cat(sizes).cumsum(0)};
}

Tensor ball_query(const Scenes& queries, const Scenes& points, double radius, int64_t count) {
  if (!(radius >= 0) || count < 1)
    throw Error(
        "ball_query: needs a radius of at least 0 and a count of at least 1, but got {} and {}",
        radius, count);
  std::vector<Tensor> rows;
  for_each_scene("ball_query", queries, points,
                 [&](const Tensor& scene_queries, const Tensor& xyz, int64_t start) {
                   rows.push_back(ball_query_in_scene(scene_queries, xyz,
                                                      static_cast<float>(radius * radius), count) +
                                  start);
                 });
  return at::cat(rows);
}

Interpolation Interpolation::between(const Tensor& sources, const Tensor& queries) {
  return inverse_distance_weights(
      nearest_neighbours(queries, sources, std::min<int64_t>(3, sources.size(0))));
}

Interpolation Interpolation::between(const Scenes& sources, const Scenes& queries) {
  const Neighbours nearest = nearest_in_scenes(queries, sources, 3);
  return inverse_distance_weights({nearest.rows.clamp_min(0), nearest.squared_distances});
}

Tensor Interpolation::apply(const Tensor& features) const {
  // `embedding_bag` sums the weighted rows in one pass, and never materialises [Q, k, C].
  const Tensor starts = at::arange(0, rows.numel(), rows.size(1), rows.options());
  return std::get<0>(at::embedding_bag(features, rows.flatten(), starts,
                                       /*scale_grad_by_freq=*/false, /*mode=*/0, /*sparse=*/false,
                                       weights.flatten().type_as(features)));
}

}  // namespace pointveil::ops
