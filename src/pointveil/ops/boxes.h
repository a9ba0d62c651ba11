#pragma once

#include "pointveil/core/box.h"

// The geometry of upright boxes, each a row of centre, size and yaw. It is computed in float64, and
// is continuous where edges coincide: a box's IoU with itself is 1. Any count of boxes may be 0.

namespace pointveil::ops {

enum class Overlap : uint8_t {
  kVolume,
  kGround,  ///< of the rectangles that a bird sees
};

/// The IoU of each of `a` [A, 7] with each of `b` [B, 7]: float64 [A, B], without gradients.
Tensor box_ious(const Tensor& a, const Tensor& b, Overlap overlap);

/// Likewise the generalised IoU: that of the volumes, less the share of the axis-aligned box around
/// both that neither fills.
Tensor box_gious(const Tensor& a, const Tensor& b);

/// The generalised IoU of row i of `a` with row i of `b`, with gradients: [P], of the type of `a`.
Tensor paired_gious(const Tensor& a, const Tensor& b);

/// The least boxes with a yaw of 0 that hold these.
Tensor aligned_hulls(const Tensor& boxes);

/// Greedy non-maximum suppression: the rows that stay (int64), by falling score and then by row. A
/// box goes if its IoU with one that stays, of the same of `groups` (int64 [K]), is above `most`.
Tensor suppress(const Tensor& boxes, const Tensor& scores, const Tensor& groups, double most,
                Overlap overlap);

/// bool [K, N]: whether each box holds each of `xyz` (float32 [N, 3]). Its faces count.
Tensor points_in_boxes(const Tensor& xyz, const Tensor& boxes);

}  // namespace pointveil::ops
