#pragma once

#include <optional>
#include <string_view>

#include "pointveil/core/box.h"

namespace pointveil::io {

/// KITTI's left colour camera. In its rectified frame x is right, y down and z forward.
struct Camera {
  using Affine = std::array<double, 12>;  ///< three rows of four

  Affine from_lidar{}, to_lidar{}, projection{};
  std::array<double, 2> image{1242, 375};  ///< in pixels

  /// From a file of calib/. Errors give the cause alone.
  static Camera parse(std::string_view text);

  /// Takes the image's size from the header of a PNG file.
  void size_by(std::string_view png);

  static Vec3 apply(const Affine& matrix, const Vec3& point);

  /// Where a point of the rectified frame falls; nothing if it is behind the camera.
  std::optional<std::array<double, 2>> pixel_of(const Vec3& point) const;

  /// Whether a point of the lidar's frame falls within the image.
  bool sees(const Vec3& point) const;
};

}  // namespace pointveil::io
