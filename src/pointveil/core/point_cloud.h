#pragma once

#include <array>

#include "pointveil/core/box.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// Points as float32 offsets from a float64 origin, so that map coordinates keep their precision.
struct PointCloud {
  Vec3 origin{};
  Tensor xyz;           ///< float32 [N, 3], in the source's unit
  NamedTensors fields;  ///< each [N, ...]
  Tensor boxes;         ///< float32 [K, 7], placed as `xyz` is; defined only for detection
  Tensor box_classes;   ///< int64 [K]

  int64_t size() const { return xyz.size(0); }

  /// The points that `rows` (int64 [M]) names, with their fields and all the boxes.
  PointCloud select(const Tensor& rows) const;

  /// Puts the origin at the centre of the bounding box of finite `coordinates`, float64 [N, 3].
  static PointCloud from_coordinates(const Tensor& coordinates);
};

struct Bounds {
  Vec3 min{};
  Vec3 max{};

  /// Of float64 [N, 3]. All zero when there are no points.
  static Bounds of(const Tensor& coordinates);

  /// Grows to hold `other` too.
  void include(const Bounds& other) {
    for (size_t axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], other.min[axis]);
      max[axis] = std::max(max[axis], other.max[axis]);
    }
  }
};

}  // namespace pointveil
