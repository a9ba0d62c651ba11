#pragma once

#include <numbers>

#include "pointveil/core/tensor.h"

// A yaw can be encoded as an axis, (cos 2 yaw, sin 2 yaw), and a facing, (cos yaw, sin yaw). A
// model learns an object's axis long before it can tell front from back. Until then, regressing the
// yaw alone averages two opposite headings, and gives neither.

namespace pointveil {

/// The cosine and sine of `angles` [...]: [..., 2].
inline Tensor on_circle(const Tensor& angles) {
  return at::stack({angles.cos(), angles.sin()}, -1);
}

/// The inverse of `on_circle`. The points need not have unit length.
inline Tensor angle_of(const Tensor& points) {
  return at::atan2(points.select(-1, 1), points.select(-1, 0));
}

/// Decodes a yaw from predictions of `on_circle(2 * yaw)` and `on_circle(yaw)`. The first sets the
/// angle, and the second only chooses between its two directions.
inline Tensor yaw_along(const Tensor& axis, const Tensor& facing) {
  const Tensor line = angle_of(axis) / 2;
  return line + std::numbers::pi * ((angle_of(facing) - line).cos() < 0);
}

}  // namespace pointveil
