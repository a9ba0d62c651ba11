#pragma once

#include "pointveil/core/box.h"

// The geometry of oriented 3D boxes, each a row of centre, size and yaw. It is computed in float64,
// and is continuous where edges coincide: a box's IoU with itself is 1. Any number of boxes may be
// 0.

namespace pointveil::ops {

/// Which intersection over union (IoU) is meant.
enum class Overlap : uint8_t {
  kVolume,  ///< 3D IoU
  kBev,     ///< bird's-eye-view (BEV) IoU of the rotated footprints
};

/// Returns the IoU of each box of `a` [A, 7] with each of `b` [B, 7]: float64 [A, B], without
/// gradients.
Tensor box_ious(const Tensor& a, const Tensor& b, Overlap overlap);

/// Like `box_ious`, for the generalised IoU (GIoU): the 3D IoU, minus the fraction of the enclosing
/// axis-aligned box that neither box fills.
Tensor box_gious(const Tensor& a, const Tensor& b);

/// Returns the GIoU of row i of `a` with row i of `b`, both [P, 7]: [P], of the type of `a`. It is
/// differentiable.
Tensor paired_gious(const Tensor& a, const Tensor& b);

/// Returns the smallest axis-aligned box (yaw 0) around each of `boxes` [..., 7].
Tensor axis_aligned_boxes(const Tensor& boxes);

/// Greedy non-maximum suppression (NMS). Returns the rows of the kept boxes (int64), by descending
/// score and then by row. A box is dropped if its IoU with a kept box of the same group is above
/// `iou_threshold`. `groups` is int64 [K]: pass the classes for class-wise NMS.
Tensor suppress(const Tensor& boxes, const Tensor& scores, const Tensor& groups,
                double iou_threshold, Overlap overlap);

/// Returns bool [K, N]: whether each box contains each of `xyz` (float32 [N, 3]). A point on a face
/// is inside.
Tensor points_in_boxes(const Tensor& xyz, const Tensor& boxes);

}  // namespace pointveil::ops
