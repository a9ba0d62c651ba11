#pragma once

#include <string_view>

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"

namespace pointveil::transforms {

/// Where a shape lies, how large it is and how it is turned.
struct Pose {
  Vec3 centre{};
  double radius = 0;  ///< of the sphere about the centre that holds the shape, in its unit
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< right-handed

  /// Of `xyz` [N, 3], centred on its mean. An "aligned" shape keeps its axes. An "upright" one
  /// keeps z, and for "any" all three are found: they are its principal axes, widest first,
  /// pointing to the side that it trails off to. With `doubt`, they wobble as they do between
  /// similar shapes.
  static Pose of(const Tensor& xyz, std::string_view orientation = "aligned",
                 Random* doubt = nullptr);

  /// `xyz` along the axes, in radii from the centre. Points that all coincide end at the origin.
  Tensor normalise(const Tensor& xyz) const;
};

}  // namespace pointveil::transforms
