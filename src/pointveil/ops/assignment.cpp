#include "pointveil/ops/assignment.h"

#include <ATen/Parallel.h>

#include <vector>

#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

/// Adds the rows one by one, each along the shortest augmenting path to a free column.
void assign(at::TensorAccessor<double, 2> cost, std::span<int64_t> column_of) {
  constexpr int64_t kFree = -1;
  const int64_t columns = cost.size(1);
  std::vector<double> row_potential(cost.size(0));
  std::vector<double> column_potential(columns);
  std::vector<int64_t> row_of(columns, kFree);
  std::vector<int64_t> reached_from(columns);

  for (int64_t added = 0; added < cost.size(0); ++added) {
    std::vector<double> distance(columns, INFINITY);
    std::vector<char> visited(columns);
    double length = 0;
    int64_t end = kFree;
    for (int64_t row = added; row != kFree; row = row_of[end]) {
      end = kFree;
      for (int64_t column = 0; column < columns; ++column) {
        if (visited[column] != 0) continue;
        const double candidate =
            length + cost[row][column] - row_potential[row] - column_potential[column];
        if (candidate < distance[column]) {
          distance[column] = candidate;
          reached_from[column] = row;
        }
        if (end == kFree || distance[column] < distance[end]) end = column;
      }
      length = distance[end];
      visited[end] = 1;
    }

    row_potential[added] += length;
    for (int64_t column = 0; column < columns; ++column) {
      if (visited[column] == 0 || column == end) continue;
      row_potential[row_of[column]] += length - distance[column];
      column_potential[column] -= length - distance[column];
    }
    for (int64_t row = kFree; row != added;) {
      row = row_of[end] = reached_from[end];
      std::swap(column_of[row], end);
    }
  }
}

}  // namespace

Tensor cheapest_assignment(const Tensor& costs) {
  if (costs.dim() != 3 || costs.size(1) > costs.size(2) || !costs.isfinite().all().item<bool>()) {
    throw Error("cheapest_assignment: costs must be finite and [P, n, m] with n <= m, but are {}",
                costs.sizes());
  }
  const Tensor double_costs = costs.detach().cpu().to(at::kDouble);
  const int64_t rows = costs.size(1);
  const Tensor columns = at::zeros({costs.size(0), rows}, at::kLong);
  if (rows == 0) return columns.to(costs.device());
  at::parallel_for(0, costs.size(0), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      assign(double_costs.accessor<double, 3>()[i],
             elements<int64_t>(columns).subspan(i * rows, rows));
  });
  return columns.to(costs.device());
}

Tensor earth_movers_distance(const Tensor& a, const Tensor& b) {
  if (a.dim() != 3 || a.size(2) != 3 || a.sizes() != b.sizes()) {
    throw Error("earth_movers_distance: both must be [P, n, 3], but are {} and {}", a.sizes(),
                b.sizes());
  }
  // Points that are not finite are matched arbitrarily, and the distance is then not finite either.
  const Tensor matches =
      cheapest_assignment(squared_distances(a.detach(), b.detach()).nan_to_num(0, 0, 0));
  return (a - b.gather(1, matches.unsqueeze(2).expand_as(a))).square().sum(2).mean(1);
}

}  // namespace pointveil::ops
