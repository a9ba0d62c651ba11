#pragma once

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"
#include "pointveil/core/settings.h"

namespace pointveil::transforms {

/// No model takes more points of one shape, so no more are kept of a larger file.
inline constexpr int64_t kMostShapePoints = 8192;

/// Exactly `count` points. A larger cloud gives a random subset; a smaller one is repeated whole
/// from its start; one of that size is returned as it is.
PointCloud resample(const PointCloud& cloud, int64_t count, Random& random);

/// Centres the cloud on its mean and divides by its radius, which removes position and unit.
/// Points that all coincide end at the origin.
PointCloud to_unit_sphere(PointCloud cloud);

/// How a shape of any size becomes a model's input.
struct ShapeInput {
  int64_t points = 2048;
  double stretch = 1.5;  ///< in training, each axis is multiplied by U[1 / stretch, stretch] ...
  double shift = 0.2;    ///< ... and then moved by U[-shift, shift]

  void declare(Settings& settings);

  PointCloud for_training(const PointCloud& cloud, Random& random) const;
  /// Depends on the cloud alone: not on its name, its neighbours in a batch or any seed.
  PointCloud for_inference(const PointCloud& cloud) const;
};

}  // namespace pointveil::transforms
