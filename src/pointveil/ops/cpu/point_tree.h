#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "pointveil/ops/cpu/axes.h"

namespace pointveil::ops::cpu {

/// A hierarchy of boxes over a cloud, cut along Morton's curve. Each leaf's points are adjacent,
/// and are padded to whole vectors.
class PointTree {
 public:
  struct Node {
    std::array<float, 3> low, high;
    int32_t first;  ///< a leaf's first place; otherwise the second child. The first child is next
    int32_t count;  ///< a leaf's places with their padding; otherwise 0

    /// Rounded so that it is at most any `squared_distances` to a point within.
    float squared_distance_to(const float* point) const {
      const auto gap = [&](size_t i) {
        return std::max({low[i] - point[i], point[i] - high[i], 0.F});
      };
      return gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
    }
  };

  /// `xyz` is [N, 3], finite. A leaf has at most `leaf_size` points.
  PointTree(std::span<const float> xyz, int64_t leaf_size);

  std::vector<Node> nodes;    ///< the root is first
  Axes points;                ///< by place; the padding lies at infinity
  std::vector<int32_t> rows;  ///< of each place; -1 for padding

 private:
  void add(std::span<const float> xyz, std::span<uint64_t> keys, int64_t leaf_size);
  void add_leaf(std::span<const float> xyz, std::span<uint64_t> keys);
};

/// Keys of `xyz` [N, 3] along Morton's curve. The low 32 bits of each are its row.
std::vector<uint64_t> in_morton_order(std::span<const float> xyz);

}  // namespace pointveil::ops::cpu
