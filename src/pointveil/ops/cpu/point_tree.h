#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "pointveil/ops/cpu/axes.h"

namespace pointveil::ops::cpu {

/// A bounding volume hierarchy (BVH) over a cloud, split along the Morton (Z-order) curve. It
/// serves as a k-d tree would. The points are stored in slots, in which each leaf's are adjacent
/// and padded to whole SIMD vectors.
class PointTree {
 public:
  struct Node {
    std::array<float, 3> low, high;
    int32_t first;  ///< a leaf's first slot, or an inner node's second child (its first is next)
    int32_t count;  ///< a leaf's number of slots, with padding; 0 for an inner node

    /// Returns the squared distance to the node's box. Even after rounding, it is at most the
    /// `squared_distances` to any point inside.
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
  Axes points;                ///< by slot; the padding lies at infinity
  std::vector<int32_t> rows;  ///< each slot's row in the cloud; -1 for padding

 private:
  void add(std::span<const float> xyz, std::span<uint64_t> keys, int64_t leaf_size);
  void add_leaf(std::span<const float> xyz, std::span<uint64_t> keys);
};

/// Returns a sorted key for each of `xyz` [N, 3]: its Morton code, above its row in the low 32
/// bits.
std::vector<uint64_t> in_morton_order(std::span<const float> xyz);

}  // namespace pointveil::ops::cpu
