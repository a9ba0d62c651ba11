#pragma once

#include <vector>

#include "pointveil/core/picture.h"

namespace pointveil {

/// The boxes that a detector finds in one scene.
struct Detections {
  Tensor boxes;         ///< [K, 7]
  Tensor classes;       ///< int64 [K]: indices into the detector's classes
  Tensor scores;        ///< [K], from 0 to 1
  Tensor class_scores;  ///< [K, classes]: the score for each class; 0 for one that is not predicted

  /// Makes detections whose boxes each have a score for one class only.
  static Detections of(const Tensor& boxes, const Tensor& classes, const Tensor& scores,
                       int64_t class_count);
  static Detections none(int64_t class_count);
  static Detections join(const std::vector<Detections>& parts);

  /// Selects boxes by int64 indices or by a bool mask.
  Detections select(const Tensor& which) const;
};

/// The default score threshold for the boxes that are drawn or written.
inline constexpr double kDefaultMinScore = 0.3;

/// Draws the points twice: with the ground-truth boxes, and with the predicted ones.
std::vector<Picture> detection_pictures(const Tensor& xyz, const Detections& truth,
                                        const Detections& predicted,
                                        const std::vector<int64_t>& codes);

}  // namespace pointveil
