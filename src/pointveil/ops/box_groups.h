#pragma once

#include <map>
#include <vector>

#include "pointveil/core/box.h"

namespace pointveil::ops {

/// Boxes by their places, so that those near another are found without a look at the rest.
class BoxIndex {
 public:
  /// `reach` is at least the diagonal of the plan of every box that it will see.
  explicit BoxIndex(double reach) : reach_(reach) {}

  static double reach_of(const Tensor& boxes);

  void add(const Box& box, int64_t row) { cells_[cell_of(box)].push_back(row); }

  /// The rows of all that may overlap `box`, and of some more.
  std::vector<int64_t> near(const Box& box) const;

 private:
  std::array<double, 2> cell_of(const Box& box) const;

  double reach_;
  std::map<std::array<double, 2>, std::vector<int64_t>> cells_;
};

/// Rows of two lists of boxes.
struct BoxGroup {
  std::vector<int64_t> of_a, of_b;
};

/// Deals `a` [A, 7] and `b` [B, 7] into small groups, such that a box of one list overlaps those of
/// the other only within its group.
std::vector<BoxGroup> overlapping_groups(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
