#pragma once

#include <optional>

#include "pointveil/ops/boxes.h"

namespace pointveil {

/// Waymo's average precision (AP) and heading-weighted AP (APH), for one class, over any number of
/// frames.
class WaymoAp {
 public:
  /// A prediction can match a ground-truth box if their IoU is at least `min_iou`.
  WaymoAp(double min_iou, ops::Overlap overlap) : min_iou_(min_iou), overlap_(overlap) {}

  /// Adds one frame's ground-truth objects, with their point counts, and its predicted boxes [K, 7]
  /// with their scores [K]. Objects without points are discarded. A box that overlaps only a
  /// neutral
  /// ("don't care") object is neither a true nor a false positive.
  void add(const std::vector<Object>& truth, const Tensor& predicted, const Tensor& scores);

  struct Result {
    double ap, aph;  ///< in percent
  };

  /// The scores at LEVEL_1 or LEVEL_2, or nothing if the level has no object. At level 1, a missed
  /// object of difficulty 2 is not a false negative.
  std::optional<Result> at_level(int64_t level) const;

 private:
  static constexpr size_t kCutoffs = 101;

  /// The counts for the boxes whose score is at least one cut-off.
  struct Counts {
    double true_positives = 0, false_positives = 0;
    double headings = 0;  ///< the sum of 1 - |heading error| / π over true positives
    std::array<double, 2> false_negatives{};  ///< at each level
  };

  double min_iou_;
  ops::Overlap overlap_;
  std::array<Counts, kCutoffs> counts_{};
  std::array<int64_t, 2> objects_{};
};

/// An object's labelled difficulty or, without one, 1 if it has more than 5 points and else 2.
inline int64_t difficulty_of(const Object& object) {
  return object.difficulty > 0 ? object.difficulty : object.points > 5 ? 1 : 2;
}

}  // namespace pointveil
