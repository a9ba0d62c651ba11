#pragma once

#include <array>
#include <cmath>
#include <span>

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

using Point3 = std::array<float, 3>;

/// Views the rows of a contiguous float32 [N, 3] on the CPU.
inline std::span<const Point3> points_in(const Tensor& xyz) {
  const auto values = elements<float>(xyz);
  return {reinterpret_cast<const Point3*>(values.data()), values.size() / 3};
}

/// A plane that is not vertical. Heights above one that was never fitted are NaN.
struct Plane {
  Point3 centre{0, 0, NAN};
  float slope_x = 0;
  float slope_y = 0;
  float rms_residual = 0;

  float height_of(const Point3& point) const {
    return point[2] - centre[2] - slope_x * (point[0] - centre[0]) -
           slope_y * (point[1] - centre[1]);
  }
};

/// Fits z to x and y by weighted least squares. There must be a point, and a weight for each. A
/// small ridge penalty, which suits coordinates in voxels, keeps the plane level across a line of
/// points.
Plane fit_plane(std::span<const Point3> points, std::span<const float> weights);

}  // namespace pointveil::transforms
