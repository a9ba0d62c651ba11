#pragma once

#include <map>
#include <optional>
#include <span>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// ShapeNetPart's instance mIoU and class mIoU, as percentages. Both need at least one shape.
class PartIou {
 public:
  /// Adds one shape. `truth` and `predicted` are int64 [N], and points whose ground truth is -1 are
  /// ignored. A shape's IoU is the mean over the `parts` of its category, where a part that is in
  /// neither counts as 1.
  void add(int64_t category, std::span<const int64_t> parts, const Tensor& truth,
           const Tensor& predicted);

  int64_t shapes_of(int64_t category) const;
  /// The mean IoU of a category's shapes, or nothing if it has none.
  std::optional<double> iou_of(int64_t category) const;

  /// The mean IoU over all shapes.
  double instance_miou() const;
  /// The mean of `iou_of` over the categories that occurred.
  double class_miou() const;

 private:
  struct Tally {
    double sum = 0;
    double shapes = 0;
  };
  std::map<int64_t, Tally> tallies_;
};

}  // namespace pointveil
