#pragma once

#include <array>

#include "pointveil/core/box.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// Points as float32 offsets from a float64 origin, so that map coordinates keep their precision.
struct PointCloud {
  Vec3 origin{};
  Tensor xyz;           ///< float32 [N, 3], in the source's unit
  NamedTensors fields;  ///< per-point attributes, each [N, ...]
  Tensor boxes;         ///< float32 [K, 7], relative to `origin`; defined only for detection
  Tensor box_classes;   ///< int64 [K]

  int64_t size() const { return xyz.size(0); }

  /// Returns the points at the indices `rows` (int64 [M]), with their fields and all the boxes.
  PointCloud select(const Tensor& rows) const;

  /// Makes a cloud from finite `coordinates`, float64 [N, 3]. Its origin is the centre of their
  /// bounding box.
  static PointCloud from_coordinates(const Tensor& coordinates);
};

/// An axis-aligned bounding box.
struct Bounds {
  Vec3 min{};
  Vec3 max{};

  /// Returns the bounds of float64 [N, 3]. They are all zero when there are no points.
  static Bounds of(const Tensor& coordinates);

  /// Grows the box to contain `other` too.
  void include(const Bounds& other) {
    for (size_t axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], other.min[axis]);
      max[axis] = std::max(max[axis], other.max[axis]);
    }
  }
};

}  // namespace pointveil
