#pragma once

#include "pointveil/transforms/scene.h"

namespace pointveil::transforms {

/// A detector's input. The encoder measures in voxels, and the head in units of `FrameInput::unit`.
struct PreprocessedFrame {
  PointCloud cloud;  ///< Shuffled points in voxels, with "features". Its boxes are in units.
  Tensor positions;  ///< The same points in units: float32 [N, 3].

  Vec3 origin{};  ///< The origin of `positions` in the scene, in metres.
  Tensor zero;    ///< The same origin in voxels: [3].
  Tensor scale;   ///< Voxels per unit along each axis: [3].

  Tensor in_voxels(const Tensor& units) const { return units * scale + zero; }
  Tensor in_units(const Tensor& voxels) const { return (voxels - zero) / scale; }
};

/// Preprocessing and augmentation for detectors. It takes a scene in metres with its boxes, and
/// only flips, rotates and scales it uniformly, so that boxes stay boxes.
///
/// The help texts in `declare` describe the settings. The defaults are those for ScanNet.
struct FrameInput : SceneInput {
  double span = 50;
  double voxel_height = 1;
  std::vector<double> range;

  std::string flip = "xy";
  double turn = 5;
  double scale = 0;
  bool aligned = false;
  int64_t cuboid = 0;
  std::vector<int64_t> paste;

  void declare(Settings& settings);

  /// The unit of a head's lengths, in metres.
  double unit() const { return span * voxel; }

  /// Augments and preprocesses `scene`. It needs the field "attributes" and, for the features
  /// "lidar", the field "echo": float32 [N, 2] with raw intensity and elongation. An optional field
  /// "owner" (int64 [N]) gives each point's box, or -1. If no point lies in `range`, the result has
  /// one dummy point.
  PreprocessedFrame augment(PointCloud scene, Random& random) const;

  /// Preprocesses `scene` without augmentation, so the result depends on the scene alone.
  PreprocessedFrame without_augmentation(PointCloud scene) const;
};

/// Keeps the boxes for which `kept` (bool [K]) is true, and renumbers the field "owner".
void keep_boxes(PointCloud& scene, const Tensor& kept);

}  // namespace pointveil::transforms
