#include "pointveil/transforms/plane.h"

namespace pointveil::transforms {

Plane fit_plane(std::span<const Point3> points, std::span<const float> weights) {
  constexpr float kRidge = 0.02F;
  Point3 sum{};
  float total = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t axis = 0; axis < 3; ++axis)
      sum[axis] += weights[i] * (points[i][axis] - points[0][axis]);
    total += weights[i];
  }
  Plane plane;
  for (size_t axis = 0; axis < 3; ++axis) plane.centre[axis] = points[0][axis] + sum[axis] / total;

  float xx = kRidge;
  float yy = kRidge;
  float xy = 0;
  float xz = 0;
  float yz = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const float x = points[i][0] - plane.centre[0];
    const float y = points[i][1] - plane.centre[1];
    const float z = points[i][2] - plane.centre[2];
    xx += weights[i] * x * x;
    yy += weights[i] * y * y;
    xy += weights[i] * x * y;
    xz += weights[i] * x * z;
    yz += weights[i] * y * z;
  }
  const float determinant = xx * yy - xy * xy;
  plane.slope_x = (xz * yy - yz * xy) / determinant;
  plane.slope_y = (yz * xx - xz * xy) / determinant;

  float squares = 0;
  for (size_t i = 0; i < points.size(); ++i)
    squares += weights[i] * plane.height_of(points[i]) * plane.height_of(points[i]);
  plane.rms_residual = std::sqrt(squares / total);
  return plane;
}

}  // namespace pointveil::transforms
