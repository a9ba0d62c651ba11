#pragma once

#include <optional>
#include <string_view>

#include "pointveil/core/box.h"

namespace pointveil::io {

/// The calibration of KITTI's left colour camera. In its rectified coordinate frame, x is right, y
/// is down and z is forward.
struct Camera {
  using Affine = std::array<double, 12>;  ///< A row-major 3 x 4 matrix.

  Affine from_lidar{}, to_lidar{}, projection{};
  std::array<double, 2> image{1242, 375};  ///< The width and height, in pixels.

  /// Parses a file of KITTI's calib/ folder. Errors give the cause without the path.
  static Camera parse(std::string_view text);

  /// Takes the image's size from the header of a PNG file.
  void read_image_size(std::string_view png);

  static Vec3 apply(const Affine& matrix, const Vec3& point);

  /// Projects a point of the rectified frame to a pixel. Returns nothing if it is behind the
  /// camera.
  std::optional<std::array<double, 2>> pixel_of(const Vec3& point) const;

  /// Whether a point in lidar coordinates projects into the image.
  bool sees(const Vec3& point) const;
};

}  // namespace pointveil::io
