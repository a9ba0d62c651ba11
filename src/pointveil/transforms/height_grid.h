#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pointveil/ops/voxels.h"

namespace pointveil::transforms {

/// The lowest and the highest of some heights. It starts empty.
struct HeightRange {
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();

  bool empty() const { return low > high; }
  void include(const HeightRange& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// The z of each of `xyz` [N, 3].
std::vector<HeightRange> heights_of(const Tensor& xyz);

/// Square cells in the plane, with the range of the heights in each and in the 3 x 3 around it.
class HeightGrid {
 public:
  /// Cells `side` wide, over items at `places` [N, 3]. An item with an empty range of `heights`
  /// has a cell, but adds nothing to it.
  HeightGrid(const Tensor& places, float side, std::span<const HeightRange> heights);

  /// A grid whose items are this one's cells.
  HeightGrid coarser(float factor) const;

  int64_t cell_of(int64_t item) const { return cell_of_[item]; }
  const HeightRange& around(int64_t cell) const { return around_[cell]; }
  const HeightRange& around_item(size_t item) const { return around_[cell_of_[item]]; }

  /// The median of the lowest points of the cells around, or infinity if all are empty. Unlike
  /// their minimum, it follows a slope.
  float floor(int64_t cell) const { return floors_[cell]; }

 private:
  ops::Voxelisation cells_;
  std::span<const int64_t> cell_of_;
  std::vector<HeightRange> own_, around_;
  std::vector<float> floors_;
};

}  // namespace pointveil::transforms
