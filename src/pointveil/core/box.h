#pragma once

#include <array>
#include <string>

#include "pointveil/core/tensor.h"

namespace pointveil {

using Vec3 = std::array<double, 3>;

/// `point`, turned counter-clockwise about +z.
Vec3 turned_about_z(const Vec3& point, double angle);

/// The same direction as `angle`, from -π to π.
double wrapped_angle(double angle);

/// An upright box. `size` is its full length, width and height, with the length along the heading,
/// and `yaw` turns it counter-clockwise about +z.
struct Box {
  Vec3 centre{};
  Vec3 size{};
  double yaw = 0;

  /// Corner i lies ahead if bit 0 of i is set, to the left if bit 1 is, and on top if bit 2 is.
  std::array<Vec3, 8> corners() const;

  /// A predicate of points: whether they are within it or on its faces.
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

/// A box that somebody labelled.
struct Object {
  Box box;
  std::string label;       ///< a name or a code, as its file has it
  int64_t points = -1;     ///< within it; -1 until they are counted
  int64_t difficulty = 0;  ///< Waymo's 1 or 2; 0 to tell by its points
  bool neutral = false;    ///< nearly of its class, as a van is a car: neither learnt nor scored
};

// A tensor of boxes is [..., 7]: centre, size and yaw.
inline Tensor centres_of(const Tensor& boxes) { return boxes.slice(-1, 0, 3); }
inline Tensor sizes_of(const Tensor& boxes) { return boxes.slice(-1, 3, 6); }
inline Tensor yaws_of(const Tensor& boxes) { return boxes.select(-1, 6); }
inline Tensor boxes_of(const Tensor& centres, const Tensor& sizes, const Tensor& yaws) {
  return at::cat({centres, sizes, yaws.unsqueeze(-1)}, -1);
}

/// float64 [K, 7], and back from any floating type.
Tensor as_tensor(std::span<const Box> boxes);
std::vector<Box> as_boxes(const Tensor& boxes);

}  // namespace pointveil
