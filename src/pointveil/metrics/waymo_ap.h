#pragma once

#include <optional>

#include "pointveil/ops/boxes.h"

namespace pointveil {

/// Waymo's AP and APH, for one class, over any number of frames.
class WaymoAp {
 public:
  /// A pair of boxes can match from the IoU `least` on.
  WaymoAp(double least, ops::Overlap overlap) : least_(least), overlap_(overlap) {}

  /// One frame's true objects, whose points are counted, and the boxes found with their scores.
  /// Objects without points are discarded. A box that matches only a neutral one is not counted.
  void add(const std::vector<Object>& truth, const Tensor& found, const Tensor& scores);

  struct Result {
    double ap, aph;  ///< in percent
  };

  /// Level 1 forgives missing an object of difficulty 2. Nothing if that level has no object.
  std::optional<Result> at_level(int64_t level) const;

 private:
  static constexpr size_t kCutoffs = 101;

  /// Of the boxes whose score is at least a cut-off.
  struct Counts {
    double right = 0, wrong = 0;
    double headings = 0;             ///< the sum over the right ones of 1 - |error| / π
    std::array<double, 2> missed{};  ///< at each level
  };

  double least_;
  ops::Overlap overlap_;
  std::array<Counts, kCutoffs> counts_{};
  std::array<int64_t, 2> objects_{};
};

/// As labelled, or else 1 with more than 5 points and 2 with fewer.
inline int64_t difficulty_of(const Object& object) {
  return object.difficulty > 0 ? object.difficulty : object.points > 5 ? 1 : 2;
}

}  // namespace pointveil
