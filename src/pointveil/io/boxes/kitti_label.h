#pragma once

#include <vector>

#include "pointveil/io/boxes/camera.h"

namespace pointveil::io {

/// One line of a KITTI label file, with its box converted to lidar coordinates.
struct KittiLabel {
  std::string type;
  double truncation = -1;
  double occlusion = -1;
  double alpha = 0;                ///< The observation angle, in radians.
  std::array<double, 4> box_2d{};  ///< The 2D box: left, top, right and bottom, in pixels.
  Box box;
  std::optional<double> score;

  /// Parses a label file. DontCare boxes are placeholders. Errors give the cause without the path.
  static std::vector<KittiLabel> parse(std::string_view text, const Camera& camera);

  /// Returns the label of a detected box, with its observation angle and projected 2D box.
  static KittiLabel of(const std::string& type, const Box& box, double score, const Camera& camera);

  /// Formats the label as a line of a label file, including the newline.
  std::string line(const Camera& camera) const;
};

}  // namespace pointveil::io
