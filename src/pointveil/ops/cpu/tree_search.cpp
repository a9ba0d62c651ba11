#include <ATen/Parallel.h>

#include <algorithm>
#include <limits>
#include <nanoflann.hpp>
#include <vector>

#include "pointveil/ops/cpu/kernels.h"

namespace pointveil::ops::cpu {
namespace {

constexpr int64_t kQueriesWorthAThread = 256;

/// A cloud as nanoflann reads it.
struct Cloud {
  std::span<const float> xyz;

  size_t kdtree_get_point_count() const { return xyz.size() / 3; }
  float kdtree_get_pt(size_t row, size_t axis) const { return xyz[3 * row + axis]; }
  template <typename Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;

/// The tree offers only points that it finds strictly within a bound, by sums that round. Widening
/// the bound lets it offer every tie.
float widened(float squared_distance) {
  return squared_distance * 1.0001F + std::numeric_limits<float>::min();
}

/// The k nearest so far, by distance and then by row.
struct Nearest {
  using DistanceType = float;

  std::vector<std::pair<float, uint32_t>> found;

  void clear() { std::ranges::fill(found, std::pair(std::numeric_limits<float>::infinity(), ~0U)); }
  bool addPoint(float distance, uint32_t row) {
    const std::pair candidate(distance, row);
    if (candidate >= found.back()) return true;
    size_t place = found.size() - 1;
    for (; place > 0 && candidate < found[place - 1]; --place) found[place] = found[place - 1];
    found[place] = candidate;
    return true;
  }
  float worstDist() const { return widened(found.back().first); }
  bool full() const { return true; }
  void sort() {}
};

struct Within {
  using DistanceType = float;

  float squared_radius;
  std::vector<int64_t>& rows;

  bool addPoint(float distance, uint32_t row) {
    if (distance < squared_radius) rows.push_back(row);
    return true;
  }
  float worstDist() const { return widened(squared_radius); }
  bool full() const { return true; }
  void sort() {}
};

}  // namespace

Neighbours nearest_in_tree(const Tensor& queries, const Tensor& xyz, int64_t k) {
  const Cloud cloud{elements<float>(xyz)};
  const Tree tree(3, cloud);
  const int64_t count = queries.size(0);
  Neighbours result{at::empty({count, k}, at::kLong), at::empty({count, k}, at::kFloat)};
  at::parallel_for(0, count, kQueriesWorthAThread, [&](int64_t begin, int64_t end) {
    const auto asked = elements<float>(queries);
    const auto rows = elements<int64_t>(result.rows);
    const auto distances = elements<float>(result.squared_distances);
    Nearest nearest{std::vector<std::pair<float, uint32_t>>(k)};
    for (int64_t q = begin; q < end; ++q) {
      nearest.clear();
      tree.findNeighbors(nearest, &asked[3 * q]);
      for (int64_t j = 0; j < k; ++j) {
        std::tie(distances[q * k + j], rows[q * k + j]) = nearest.found[j];
      }
    }
  });
  return result;
}

Lists points_within(const Tensor& queries, const Tensor& xyz, float squared_radius) {
  const Cloud cloud{elements<float>(xyz)};
  const Tree tree(3, cloud);
  const auto asked = elements<float>(queries);
  const int64_t count = queries.size(0);
  const Tensor sizes = at::zeros({count + 1}, at::kLong);
  std::vector<Tensor> parts((count + kQueriesWorthAThread - 1) / kQueriesWorthAThread);
  at::parallel_for(0, std::ssize(parts), 1, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      std::vector<int64_t> rows;
      Within within{squared_radius, rows};
      const int64_t first = part * kQueriesWorthAThread;
      for (int64_t q = first; q < std::min(count, first + kQueriesWorthAThread); ++q) {
        const int64_t start = std::ssize(rows);
        tree.findNeighbors(within, &asked[3 * q]);
        std::sort(rows.begin() + start, rows.end());
        elements<int64_t>(sizes)[q + 1] = std::ssize(rows) - start;
      }
      parts[part] = at::tensor(rows, at::kLong);
    }
  });
  return {at::cat(parts), sizes.cumsum(0)};
}

}  // namespace pointveil::ops::cpu
