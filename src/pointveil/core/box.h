#pragma once

#include <array>
#include <string>

#include "pointveil/core/tensor.h"

namespace pointveil {

using Vec3 = std::array<double, 3>;

/// Returns `point` rotated counter-clockwise about +z by `angle`, in radians.
Vec3 rotated_about_z(const Vec3& point, double angle);

/// Returns `angle` wrapped into [-π, π].
double wrapped_angle(double angle);

/// An oriented 3D bounding box that rotates only about z. `size` is its full length, width and
/// height, with the length along the heading. `yaw` is counter-clockwise about +z, in radians.
struct Box {
  Vec3 centre{};
  Vec3 size{};
  double yaw = 0;

  /// Corner i is at the front if bit 0 of i is set, on the left if bit 1 is, and on top if bit 2
  /// is.
  std::array<Vec3, 8> corners() const;

  /// Returns a predicate that says whether a point is inside the box or on one of its faces.
  auto interior() const {
    return [box = *this, c = std::cos(yaw), s = std::sin(yaw)](const Vec3& point) {
      const double x = point[0] - box.centre[0];
      const double y = point[1] - box.centre[1];
      return std::abs(x * c + y * s) <= box.size[0] / 2 &&
             std::abs(y * c - x * s) <= box.size[1] / 2 &&
             std::abs(point[2] - box.centre[2]) <= box.size[2] / 2;
    };
  }
};

/// A ground-truth box with its annotation.
struct Object {
  Box box;
  std::string label;       ///< the class name or code, as its file gives it
  int64_t points = -1;     ///< how many points are inside; -1 until they are counted
  int64_t difficulty = 0;  ///< Waymo's level, 1 or 2; 0 to derive it from `points`
  bool neutral = false;    ///< ignored in training and scoring, as a van is among cars
};

// A tensor of boxes is [..., 7]: centre, size and yaw.
inline Tensor centres_of(const Tensor& boxes) { return boxes.slice(-1, 0, 3); }
inline Tensor sizes_of(const Tensor& boxes) { return boxes.slice(-1, 3, 6); }
inline Tensor yaws_of(const Tensor& boxes) { return boxes.select(-1, 6); }
inline Tensor boxes_of(const Tensor& centres, const Tensor& sizes, const Tensor& yaws) {
  return at::cat({centres, sizes, yaws.unsqueeze(-1)}, -1);
}

/// Converts boxes to float64 [K, 7].
Tensor as_tensor(std::span<const Box> boxes);
/// Converts [K, 7], of any floating type and on any device, to boxes.
std::vector<Box> as_boxes(const Tensor& boxes);

}  // namespace pointveil
