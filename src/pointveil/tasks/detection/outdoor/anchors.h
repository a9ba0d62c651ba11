#pragma once

#include "pointveil/core/box.h"

// SECOND's anchors: how boxes are assigned to them and encoded relative to them.

namespace pointveil {

struct AnchorMatch {
  static constexpr int64_t kNegative = -1;
  static constexpr int64_t kIgnored = -2;

  double positive;  ///< the IoU from which an anchor is matched to its best box
  double negative;  ///< the IoU below which an anchor is background

  /// Assigns `boxes` [K, 7] of one class to `anchors` [A, 7]. Returns int64 [A]: a row of the
  /// boxes, `kNegative` or `kIgnored`. The IoU is in bird's-eye view (BEV), with each box turned to
  /// the nearest axis. An anchor that is the best for some box is positive whatever its IoU.
  Tensor assign(const Tensor& anchors, const Tensor& boxes) const;
};

/// SECOND's regression targets [n, 7] for `boxes` [n, 7], relative to their `anchors` [n, 7].
Tensor encode_boxes(const Tensor& anchors, const Tensor& boxes);

/// The direction classifier's target (int64): which of two opposite headings each yaw is.
Tensor direction_bins(const Tensor& yaws);

/// Decodes boxes [n, 7]. It is the inverse of `encode_boxes` and `direction_bins`.
Tensor decode_boxes(const Tensor& anchors, const Tensor& codes, const Tensor& directions);

}  // namespace pointveil
