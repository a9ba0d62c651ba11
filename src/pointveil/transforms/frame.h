#pragma once

#include "pointveil/transforms/scene.h"

namespace pointveil::transforms {

/// A scene as a detector gets it. The encoder counts in voxels, and the head in units.
struct Framed {
  PointCloud cloud;  ///< in voxels and in random order, with "features"; its boxes are in units
  Tensor positions;  ///< [N, 3]: the same points in units

  Vec3 origin{};  ///< of the units, in the scene's metres
  Tensor zero;    ///< [3]: the same place in voxels
  Tensor scale;   ///< [3]: voxels to a unit

  Tensor in_voxels(const Tensor& units) const { return units * scale + zero; }
  Tensor in_units(const Tensor& voxels) const { return (voxels - zero) / scale; }
};

/// How a scene in metres, with its boxes, becomes a detector's input. Every change is rigid or a
/// scaling, so that boxes stay boxes. The defaults are those of ScanNet.
struct FrameInput : SceneInput {
  /// The voxels in a unit, which is what a head's lengths count: a metre in the papers' recipes.
  /// Where `voxel` is 0, it is chosen so that the unit is the side of the data's typical box.
  double span = 50;
  double voxel_height = 1;  ///< as a multiple of its width

  /// The lowest x, y and z and then the highest, in metres from the sensor. Without it, a scene
  /// may lie anywhere, and counts from the middle of its floor.
  std::vector<double> range;

  std::string flip = "xy";  ///< the axes that are each reversed half of the time, or "none"
  double turn = 5;          ///< degrees about z, either way
  double scale = 0;         ///< all lengths are multiplied by U[1 - scale, 1 + scale]
  bool aligned = false;     ///< boxes keep a yaw of 0, so turns stay within 5° of a right angle
  int64_t cuboid = 0;       ///< 3DETR's random crop, which keeps so many points; 0 for none

  /// Other scenes' objects top each class up to its count. A single count is for all classes.
  std::vector<int64_t> paste;

  void declare(Settings& settings);

  /// In metres.
  double unit() const { return span * voxel; }

  /// `scene` has the field "attributes", and "echo" for the features of a lidar: [N, 2] with
  /// intensity and elongation. A field "owner" (int64) names each point's box, or is -1. If `range`
  /// leaves no point, one stands in for them.
  Framed augment(PointCloud scene, Random& random) const;

  /// The same without augmentation: it depends on the scene alone.
  Framed present(PointCloud scene) const;
};

/// Keeps the boxes for which `kept` (bool [K]) holds, and renumbers the field "owner".
void keep_boxes(PointCloud& scene, const Tensor& kept);

}  // namespace pointveil::transforms
