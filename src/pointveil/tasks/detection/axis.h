#pragma once

#include <numbers>

#include "pointveil/core/tensor.h"

// A yaw as the line that a box lies along, which is twice the angle, and the end that it faces. A
// model learns that line long before it can tell front from back, and until then a yaw alone has no
// average to aim at.

namespace pointveil {

/// [..., 2]: cosine and sine.
inline Tensor on_circle(const Tensor& angles) {
  return at::stack({angles.cos(), angles.sin()}, -1);
}

inline Tensor angle_of(const Tensor& points) {
  return at::atan2(points.select(-1, 1), points.select(-1, 0));
}

/// From estimates of `on_circle(2 * yaw)` and of `on_circle(yaw)`.
inline Tensor yaw_along(const Tensor& axis, const Tensor& facing) {
  const Tensor line = angle_of(axis) / 2;
  return line + std::numbers::pi * ((angle_of(facing) - line).cos() < 0);
}

}  // namespace pointveil
