#include <ATen/Parallel.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "pointveil/ops/cpu/axes.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/neighbours.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/sort/vqsort.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// Brute-force kNN. It splits the points into about 2k groups and takes each group's minimum
/// distance. The k-th smallest of those minima bounds the k-th distance, and few more than k points
/// lie within the bound, so only they are sorted.
void brute_force_knn(const Axes& cloud, const float* queries, int64_t count, int64_t k,
                     int64_t* rows, float* distances) {
  const int64_t size = cloud.padded_size;
  const int64_t groups = std::min(round_up(2 * k, kLanes), size);
  std::vector<float> scratch(size + groups);
  std::vector<uint64_t> candidates(size);
  float* point_distances = scratch.data();
  float* minima = point_distances + size;
  const float* x = cloud.x.data();
  const float* y = cloud.y.data();
  const float* z = cloud.z.data();

  for (int64_t q = 0; q < count; ++q) {
    const std::array query{queries[3 * q], queries[3 * q + 1], queries[3 * q + 2]};
    for (int64_t group = 0; group < groups; group += kLanes) {
      Floats minimum = splat(std::numeric_limits<float>::infinity());
      for (int64_t i = group; i < size; i += groups) {
        const Floats distance =
            squared_distance(query.data(), load(x + i), load(y + i), load(z + i));
        store(distance, point_distances + i);
        minimum = hn::Min(minimum, distance);
      }
      store(minimum, minima + group);
    }
    hwy::VQSort(minima, groups, hwy::SortAscending());
    const Floats bound = splat(minima[k - 1]);

    // Non-negative floats sort as their bits do. The row, in the low bits, breaks ties.
    size_t candidate_count = 0;
    for (int64_t i = 0; i < size; i += kLanes) {
      for (uint64_t within = hn::BitsFromMask(kF, load(point_distances + i) <= bound); within != 0;
           within &= within - 1) {
        const int64_t row = i + std::countr_zero(within);
        candidates[candidate_count++] =
            uint64_t{std::bit_cast<uint32_t>(point_distances[row])} << 32 | row;
      }
    }
    hwy::VQSort(candidates.data(), candidate_count, hwy::SortAscending());
    for (int64_t j = 0; j < k; ++j) {
      rows[q * k + j] = static_cast<uint32_t>(candidates[j]);
      distances[q * k + j] = point_distances[rows[q * k + j]];
    }
  }
}

/// Ball query for one point. It scans the cloud in order, and stops when `rows` is full.
void fill_ball(const Axes& cloud, const float* query, float squared_radius,
               std::span<int64_t> rows) {
  const float* x = cloud.x.data();
  const float* y = cloud.y.data();
  const float* z = cloud.z.data();
  size_t filled = 0;
  for (int64_t i = 0; i < cloud.padded_size && filled < rows.size(); i += kLanes) {
    const Floats distance = squared_distance(query, load(x + i), load(y + i), load(z + i));
    for (uint64_t within = hn::BitsFromMask(kF, distance < splat(squared_radius));
         within != 0 && filled < rows.size(); within &= within - 1) {
      rows[filled++] = i + std::countr_zero(within);
    }
  }
  std::ranges::fill(rows.subspan(filled), filled == 0 ? 0 : rows[0]);
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(brute_force_knn);
HWY_EXPORT(fill_ball);

Tensor ball_query(const Tensor& queries, const Tensor& xyz, float squared_radius, int64_t count) {
  Axes cloud;
  cloud.assign(xyz.data_ptr<float>(), xyz.size(0), std::numeric_limits<float>::infinity());
  Tensor rows = at::empty({queries.size(0), count}, at::kLong);
  const int64_t grain = 1 + 8 * at::internal::GRAIN_SIZE / cloud.size;
  at::parallel_for(0, queries.size(0), grain, [&](int64_t begin, int64_t end) {
    for (int64_t q = begin; q < end; ++q) {
      HWY_DYNAMIC_DISPATCH(fill_ball)(cloud, queries.data_ptr<float>() + 3 * q, squared_radius,
                                      elements<int64_t>(rows).subspan(q * count, count));
    }
  });
  return rows;
}

Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  Axes cloud;
  cloud.assign(xyz.data_ptr<float>(), xyz.size(0), std::numeric_limits<float>::infinity());
  const int64_t count = queries.size(0);
  Neighbours neighbours{at::empty({count, k}, at::kLong), at::empty({count, k}, at::kFloat)};
  const int64_t grain = 1 + at::internal::GRAIN_SIZE / cloud.size;
  at::parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(brute_force_knn)(
        cloud, queries.data_ptr<float>() + 3 * begin, end - begin, k,
        neighbours.rows.data_ptr<int64_t>() + begin * k,
        neighbours.squared_distances.data_ptr<float>() + begin * k);
  });
  return neighbours;
}

}  // namespace pointveil::ops::cpu
#endif
