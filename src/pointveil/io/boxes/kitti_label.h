#pragma once

#include <vector>

#include "pointveil/io/boxes/camera.h"

namespace pointveil::io {

/// A line of one of KITTI's label files, with its box in the lidar's frame.
struct KittiLabel {
  std::string type;
  double truncation = -1;
  double occlusion = -1;
  double alpha = 0;                  ///< its heading as the camera sees it
  std::array<double, 4> in_image{};  ///< left, top, right and bottom, in pixels
  Box box;
  std::optional<double> score;

  /// Errors give the cause alone. The boxes of DontCare are placeholders.
  static std::vector<KittiLabel> parse(std::string_view text, const Camera& camera);

  /// Of a box that was found.
  static KittiLabel of(const std::string& type, const Box& box, double score, const Camera& camera);

  /// With its line ending.
  std::string line(const Camera& camera) const;
};

}  // namespace pointveil::io
