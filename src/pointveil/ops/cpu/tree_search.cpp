#include <ATen/Parallel.h>

#include <bit>
#include <limits>

#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/point_tree.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/tree_search.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// Calls `visit(squared distance, row)` for each point within the squared distance `bound()`, which
/// may shrink during the traversal. Nearer nodes come first. `stack` is scratch space.
template <typename Bound, typename Visit>
HWY_INLINE void traverse(const PointTree& tree, const float* query,
                         std::vector<std::pair<float, int32_t>>& stack, const Bound& bound,
                         const Visit& visit) {
  const PointTree::Node* const nodes = tree.nodes.data();
  for (stack.assign(1, {0.F, 0}); !stack.empty();) {
    auto [distance, at] = stack.back();
    stack.pop_back();
    while (distance <= bound() && nodes[at].count == 0) {
      const int32_t second = nodes[at].first;
      const float to_first = nodes[at + 1].squared_distance_to(query);
      const float to_second = nodes[second].squared_distance_to(query);
      const bool first_is_nearer = to_first <= to_second;
      if (const float farther = std::max(to_first, to_second); farther <= bound())
        stack.emplace_back(farther, first_is_nearer ? second : at + 1);
      distance = std::min(to_first, to_second);
      at = first_is_nearer ? at + 1 : second;
    }
    if (distance > bound()) continue;
    for (int64_t i = nodes[at].first; i < nodes[at].first + nodes[at].count; i += kLanes) {
      const Floats distances = squared_distance(query, load(&tree.points.x[i]),
                                                load(&tree.points.y[i]), load(&tree.points.z[i]));
      std::array<float, kLanes> lanes;
      store(distances, lanes.data());
      for (uint64_t within = hn::BitsFromMask(kF, distances <= splat(bound())); within != 0;
           within &= within - 1)
        visit(lanes[std::countr_zero(within)], tree.rows[i + std::countr_zero(within)]);
    }
  }
}

/// kNN for the queries whose rows are the low 32 bits of `keys`.
void find_nearest(const PointTree& tree, const float* queries, std::span<const uint64_t> keys,
                  int64_t k, int64_t* rows, float* distances) {
  // Non-negative floats sort as their bits do. Rows break ties, and padding sorts last.
  const auto packed = [](float distance, int32_t row) {
    return uint64_t{std::bit_cast<uint32_t>(distance)} << 32 | static_cast<uint32_t>(row);
  };
  const auto distance_in = [](uint64_t entry) {
    return std::bit_cast<float>(static_cast<uint32_t>(entry >> 32));
  };
  constexpr hn::ScalableTag<uint64_t> kU64;
  const auto step = static_cast<int64_t>(hn::Lanes(kU64));
  std::vector<uint64_t> nearest(round_up(k, step));
  std::vector<std::pair<float, int32_t>> stack;
  uint64_t* const best = nearest.data();
  for (const uint64_t key : keys) {
    const int64_t q = static_cast<uint32_t>(key);
    std::ranges::fill(nearest, packed(std::numeric_limits<float>::infinity(), -1));
    // Branch-free sorted insertion: each slot keeps its value, or takes its predecessor's, or takes
    // the candidate.
    const auto insert = [&](float distance, int32_t row) {
      const auto candidate = hn::Set(kU64, packed(distance, row));
      auto previous = hn::Zero(kU64);
      for (int64_t i = 0; i < k; i += step) {
        const auto current = hn::LoadU(kU64, best + i);
        const auto shifted =
            hn::Or(hn::Slide1Up(kU64, current), hn::SlideDownLanes(kU64, previous, step - 1));
        hn::StoreU(hn::Min(current, hn::Max(shifted, candidate)), kU64, best + i);
        previous = current;
      }
    };
    traverse(tree, queries + 3 * q, stack, [&] { return distance_in(best[k - 1]); }, insert);
    for (int64_t j = 0; j < k; ++j) {
      rows[q * k + j] = static_cast<uint32_t>(best[j]);
      distances[q * k + j] = distance_in(best[j]);
    }
  }
}

/// Radius search: appends each query's neighbours to `rows`, and writes their number to `counts`.
void find_within(const PointTree& tree, std::span<const float> queries, float squared_radius,
                 std::vector<int64_t>& rows, int64_t* counts) {
  std::vector<std::pair<float, int32_t>> stack;
  for (size_t at = 0; at < queries.size(); at += 3) {
    const int64_t start = std::ssize(rows);
    traverse(
        tree, &queries[at], stack, [=] { return squared_radius; },
        [&](float distance, int32_t row) {
          if (distance < squared_radius) rows.push_back(row);
        });
    std::sort(rows.begin() + start, rows.end());
    *counts++ = std::ssize(rows) - start;
  }
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(find_nearest);
HWY_EXPORT(find_within);

namespace {

constexpr int64_t kMinQueriesPerThread = 256;
constexpr int64_t kLeafSize = 64;

}  // namespace

Neighbours nearest_in_tree(const Tensor& queries, const Tensor& xyz, int64_t k) {
  const PointTree tree(elements<float>(xyz), kLeafSize);
  // In Morton order, consecutive queries visit the same leaves, which stay in the cache.
  const std::vector<uint64_t> keys = in_morton_order(elements<float>(queries));
  const int64_t count = queries.size(0);
  Neighbours neighbours{at::empty({count, k}, at::kLong), at::empty({count, k}, at::kFloat)};
  at::parallel_for(0, count, kMinQueriesPerThread, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(find_nearest)(
        tree, queries.data_ptr<float>(), std::span(keys).subspan(begin, end - begin), k,
        neighbours.rows.data_ptr<int64_t>(), neighbours.squared_distances.data_ptr<float>());
  });
  return neighbours;
}

NeighbourLists points_within(const Tensor& queries, const Tensor& xyz, float squared_radius) {
  const PointTree tree(elements<float>(xyz), kLeafSize);
  const std::vector<Tensor> query_chunks = queries.split(kMinQueriesPerThread);
  const Tensor sizes = at::zeros({queries.size(0) + 1}, at::kLong);
  std::vector<Tensor> parts(query_chunks.size());
  at::parallel_for(0, std::ssize(parts), 1, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      std::vector<int64_t> rows;
      HWY_DYNAMIC_DISPATCH(find_within)(tree, elements<float>(query_chunks[part]), squared_radius,
                                        rows,
                                        &elements<int64_t>(sizes)[1 + part * kMinQueriesPerThread]);
      parts[part] = at::tensor(rows, at::kLong);
    }
  });
  return {at::cat(parts), sizes.cumsum(0)};
}

}  // namespace pointveil::ops::cpu
#endif
