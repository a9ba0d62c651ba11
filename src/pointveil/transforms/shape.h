#pragma once

#include <string>

#include "pointveil/core/settings.h"
#include "pointveil/transforms/pose.h"

namespace pointveil::transforms {

/// No model takes more points of one shape, so no more are kept of a larger file.
inline constexpr int64_t kMaxShapePoints = 8192;

/// Exactly `count` points. A larger cloud gives a random subset; a smaller one is repeated whole
/// from its start; one of that size is returned as it is.
PointCloud resample(const PointCloud& cloud, int64_t count, Random& random);

/// How a shape of any size becomes a model's input: points in a unit sphere, each with the field
/// "radius", which is the shape's size in its own unit.
struct ShapeInput {
  int64_t points = 2048;
  bool farthest = false;  ///< choose them by farthest point sampling, not at random

  /// Or "upright" or "any", as for `Pose`; "auto" follows the data.
  std::string orientation = "aligned";

  double stretch = 1.5;  ///< in training, each axis is multiplied by U[1 / stretch, stretch] ...
  double scale = 1;      ///< ... and all by U[1 / scale, scale] ...
  double shift = 0.2;    ///< ... and then moved by U[-shift, shift]

  int64_t votes = 1;  ///< if more, a head's answer is the mean over so many augmented views

  /// An encoder of scenes gets the points in voxels, so many to a radius, with such features.
  bool in_voxels = false;
  double grid = 12;
  std::string features = "local";

  void declare(Settings& settings);
  int64_t feature_count() const;

  /// A model's input, and other points in its frame.
  struct View {
    PointCloud input;
    Tensor others;
  };
  /// `others` is [Q, 3] in the frame of `cloud`, or undefined. With `random` the view is augmented.
  /// Without, it depends on the cloud alone: not on its name, its batch or any seed.
  View view(const PointCloud& cloud, const Tensor& others, Random* random) const;

  PointCloud for_training(const PointCloud& cloud, Random& random) const {
    return view(cloud, {}, &random).input;
  }
  PointCloud for_inference(const PointCloud& cloud) const { return view(cloud, {}, nullptr).input; }
};

}  // namespace pointveil::transforms
