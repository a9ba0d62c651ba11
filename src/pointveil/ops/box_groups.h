#pragma once

#include <map>
#include <vector>

#include "pointveil/core/box.h"

namespace pointveil::ops {

/// A uniform grid over box centres in bird's-eye view (BEV), to find the boxes near a given one
/// without testing all.
class BoxIndex {
 public:
  /// `cell_size` must be at least the BEV diagonal of every box that is added or queried.
  explicit BoxIndex(double cell_size) : cell_size_(cell_size) {}

  /// Returns the longest BEV diagonal among `boxes` [K, 7], which is a valid cell size.
  static double cell_size_for(const Tensor& boxes);

  void add(const Box& box, int64_t row) { cells_[cell_of(box)].push_back(row); }

  /// Returns the rows of all boxes that may overlap `box`. Some of them may not.
  std::vector<int64_t> near(const Box& box) const;

 private:
  std::array<double, 2> cell_of(const Box& box) const;

  double cell_size_;
  std::map<std::array<double, 2>, std::vector<int64_t>> cells_;
};

/// Row indices into the two lists of boxes that `overlapping_groups` was given.
struct BoxGroup {
  std::vector<int64_t> rows_a, rows_b;
};

/// Partitions `a` [A, 7] and `b` [B, 7] into small groups (connected components), such that a box
/// of one list can overlap a box of the other only within its group.
std::vector<BoxGroup> overlapping_groups(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
