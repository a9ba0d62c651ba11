#pragma once

#include <map>
#include <optional>
#include <span>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// ShapeNetPart's two means of IoU, as percentages. They need at least one shape.
class PartIou {
 public:
  /// `truth` and `predicted` are int64 [N], and points whose truth is -1 do not count. A shape's
  /// IoU is the mean over the `parts` of its category, where one that is in neither counts as 1.
  void add(int64_t category, std::span<const int64_t> parts, const Tensor& truth,
           const Tensor& predicted);

  int64_t shapes_of(int64_t category) const;
  std::optional<double> iou_of(int64_t category) const;

  /// The mean over the shapes.
  double instance_miou() const;
  /// The mean over the categories that occurred of their own means.
  double class_miou() const;

 private:
  struct Tally {
    double sum = 0;
    double shapes = 0;
  };
  std::map<int64_t, Tally> tallies_;
};

}  // namespace pointveil
