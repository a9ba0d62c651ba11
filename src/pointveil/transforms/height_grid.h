#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pointveil/ops/voxels.h"

namespace pointveil::transforms {

/// The minimum and maximum of a set of heights. It starts empty.
struct HeightRange {
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();

  bool empty() const { return low > high; }
  void include(const HeightRange& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// Returns the z of each of `xyz` [N, 3] as a range.
std::vector<HeightRange> heights_of(const Tensor& xyz);

/// A sparse bird's-eye-view (BEV) grid, with the range of heights in the 3 x 3 cells around each.
class HeightGrid {
 public:
  /// Bins items at `positions` [N, 3] into square cells that are `side` wide. An item with an empty
  /// range in `heights` gets a cell, but adds no height to it.
  HeightGrid(const Tensor& positions, float side, std::span<const HeightRange> heights);

  /// Returns a grid with cells `factor` times as wide, whose items are this grid's cells.
  HeightGrid coarser(float factor) const;

  int64_t cell_of(int64_t item) const { return cell_of_[item]; }
  const HeightRange& around(int64_t cell) const { return around_[cell]; }
  const HeightRange& around_item(size_t item) const { return around_[cell_of_[item]]; }

  /// Returns the median of the lowest heights of the 3 x 3 cells, or infinity if all are empty.
  /// Unlike their minimum, it is not biased on a slope.
  float floor(int64_t cell) const { return floors_[cell]; }

 private:
  ops::Voxelisation cells_;
  std::span<const int64_t> cell_of_;
  std::vector<HeightRange> in_cell_, around_;
  std::vector<float> floors_;
};

}  // namespace pointveil::transforms
