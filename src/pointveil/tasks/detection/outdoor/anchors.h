#pragma once

#include "pointveil/core/box.h"

// SECOND's anchors: how boxes are assigned to them and coded against them.

namespace pointveil {

struct AnchorMatch {
  static constexpr int64_t kNegative = -1;
  static constexpr int64_t kIgnored = -2;

  double positive;  ///< an anchor learns its best box from this IoU on ...
  double negative;  ///< ... and is background below this

  /// For `anchors` [A, 7] and `boxes` [K, 7] of one class: int64 [A], each a row of the boxes or
  /// one of the two marks. IoU is that of ground plans, turned to the nearest axis. Every anchor
  /// that is a box's best is positive too.
  Tensor assign(const Tensor& anchors, const Tensor& boxes) const;
};

/// [n, 7] each.
Tensor encode_against(const Tensor& anchors, const Tensor& boxes);

/// int64: which of two opposite headings a yaw is.
Tensor direction_of(const Tensor& yaws);

/// The inverse of both.
Tensor decode_against(const Tensor& anchors, const Tensor& codes, const Tensor& directions);

}  // namespace pointveil
