#pragma once

#include <vector>

#include "pointveil/core/picture.h"

namespace pointveil {

/// The boxes that a detector finds in one scene.
struct Detections {
  Tensor boxes;    ///< [K, 7]
  Tensor classes;  ///< int64 [K]: rows of the detector's classes
  Tensor scores;   ///< [K], from 0 to 1
  Tensor chances;  ///< [K, classes]: its score as each class; 0 where it is not claimed to be that

  /// Boxes that are each of one class alone.
  static Detections of(const Tensor& boxes, const Tensor& classes, const Tensor& scores,
                       int64_t class_count);
  static Detections none(int64_t class_count);
  static Detections join(const std::vector<Detections>& parts);

  /// By rows (int64) or by a mask.
  Detections select(const Tensor& which) const;
};

/// Boxes with a lower score are not shown, or written unless the user asks.
inline constexpr double kDefaultMinScore = 0.3;

/// The points with the true boxes, beside the points with those that were found.
std::vector<Picture> detection_pictures(const Tensor& xyz, const Detections& truth,
                                        const Detections& found, const std::vector<int64_t>& codes);

}  // namespace pointveil
