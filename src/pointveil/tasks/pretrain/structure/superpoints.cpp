#include "pointveil/tasks/pretrain/structure/superpoints.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/normals.h"

namespace pointveil {
namespace {

/// Sums over the points of one superpoint.
struct SuperpointMoments {
  double count = 0, xy = 0, bottom = INFINITY, top = -INFINITY;
  std::array<double, 3> sum{}, squares{};

  double mean(size_t axis) const { return sum[axis] / count; }
  double variance(size_t axis) const { return squares[axis] / count - mean(axis) * mean(axis); }
};

}  // namespace

SuperpointGraph::SuperpointGraph(const Tensor& xyz, const Tensor& colour) {
  constexpr double kNodeSide = 2;  // in voxels
  constexpr int64_t kNeighbours = 7;
  constexpr float kStepWeight = 0.05F;  // separates parallel surfaces, whose normals agree
  const ops::Voxelisation grid = ops::voxelise(xyz / kNodeSide);
  node_of_point_ = grid.rows;
  nodes_ = grid.keys.size(0);
  const Tensor centres = grid.mean(xyz);
  const Tensor colours = grid.mean(colour.nan_to_num());
  const Tensor normals = transforms::estimate_normals(centres).nan_to_num();
  const Tensor neighbours = ops::nearest_neighbours(centres, centres, kNeighbours).rows;

  const auto position = centres.accessor<float, 2>();
  const auto rgb = colours.accessor<float, 2>();
  const auto normal = normals.accessor<float, 2>();
  const auto nearest = neighbours.accessor<int64_t, 2>();
  for (int32_t from = 0; from < nodes_; ++from) {
    for (int64_t k = 1; k < kNeighbours; ++k) {
      const auto to = static_cast<int32_t>(nearest[from][k]);
      float cosine = 0;
      float step = 0;
      float colour_change = 0;
      for (int64_t axis = 0; axis < 3; ++axis) {
        cosine += normal[from][axis] * normal[to][axis];
        step += normal[from][axis] * (position[from][axis] - position[to][axis]);
        colour_change += std::abs(rgb[from][axis] - rgb[to][axis]) / 3;
      }
      edges_.push_back(
          {from, to, 1 - std::abs(cosine) + kStepWeight * std::abs(step), colour_change});
    }
  }
}

Tensor SuperpointGraph::partition(float scale, float colour_weight) const {
  constexpr int64_t kMinNodes = 8;
  const auto cost = [&](const Edge& edge) {
    return edge.bend + colour_weight * edge.colour_change;
  };
  std::vector<Edge> edges = edges_;
  std::ranges::stable_sort(edges, {}, cost);

  const Tensor roots = at::arange(nodes_);
  const auto parent = elements<int64_t>(roots);
  const auto root_of = [&](int64_t node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  std::vector<int64_t> sizes(nodes_, 1);
  std::vector<float> thresholds(nodes_, scale);
  const auto merge_where = [&](const auto& should_merge) {
    for (const Edge& edge : edges) {
      const int64_t one = root_of(edge.from);
      const int64_t other = root_of(edge.to);
      if (one == other || !should_merge(cost(edge), one, other)) continue;
      parent[other] = one;
      sizes[one] += sizes[other];
      thresholds[one] = cost(edge) + scale / static_cast<float>(sizes[one]);
    }
  };
  merge_where([&](float edge_cost, int64_t one, int64_t other) {
    return edge_cost <= std::min(thresholds[one], thresholds[other]);
  });
  merge_where([&](float /*edge_cost*/, int64_t one, int64_t other) {
    return std::min(sizes[one], sizes[other]) < kMinNodes;
  });
  for (int64_t node = 0; node < nodes_; ++node) parent[node] = root_of(node);
  return gather_rows(roots, node_of_point_);
}

Tensor describe_superpoints(const Tensor& xyz, const Tensor& superpoints, const Tensor& rows) {
  const auto points = xyz.accessor<float, 2>();
  const auto owner = elements<int64_t>(superpoints);
  std::vector<SuperpointMoments> all(std::ranges::max(owner) + 1);
  for (int64_t i = 0; i < points.size(0); ++i) {
    SuperpointMoments& moments = all[owner[i]];
    const std::array<double, 3> point{points[i][0], points[i][1], points[i][2]};
    moments.count += 1;
    moments.xy += point[0] * point[1];
    moments.bottom = std::min(moments.bottom, point[2]);
    moments.top = std::max(moments.top, point[2]);
    for (size_t axis = 0; axis < 3; ++axis) {
      moments.sum[axis] += point[axis];
      moments.squares[axis] += point[axis] * point[axis];
    }
  }

  const auto root = [](double value) { return std::sqrt(std::max(value, 0.)); };
  std::vector<float> descriptors;
  for (const int64_t row : elements<int64_t>(rows)) {
    const SuperpointMoments& moments = all[owner[row]];
    const auto point = points[row];
    // The eigenvalues of the horizontal covariance are middle ± spread.
    const double middle = (moments.variance(0) + moments.variance(1)) / 2;
    const double spread =
        std::hypot(moments.variance(0) - middle,
                   moments.xy / moments.count - moments.mean(0) * moments.mean(1));
    for (const double length :
         {root(moments.count), root(middle + spread), root(middle - spread),
          root(moments.variance(2)), point[2] - moments.bottom, moments.top - point[2],
          moments.mean(0) - point[0], moments.mean(1) - point[1], moments.mean(2) - point[2]})
      descriptors.push_back(static_cast<float>(std::asinh(length / 2)));
  }
  return at::tensor(descriptors).view({-1, kSuperpointDescriptors});
}

}  // namespace pointveil
