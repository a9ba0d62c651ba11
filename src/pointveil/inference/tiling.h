#pragma once

#include <functional>

#include "pointveil/inference/mosaic.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::inference {

struct Tiling {
  int64_t points = 600'000;  ///< the maximum in a tile with its margins, which bounds the memory
  int64_t views = 1;         ///< TTA: flipped and rotated passes, whose logits are averaged
};

/// A tile with its margins, in metres.
struct Tile {
  PointCloud cloud;
  std::vector<int64_t> rows;                 ///< of the points of `cloud` that are wanted
  std::vector<const io::ScanPoint*> points;  ///< the same points in the scan
  int64_t core_points = 0;
};

/// Labels the points of a scan of any size, tile by tile. Tiles overlap by the input's margin and
/// lie on one voxel lattice, so no seam shows.
struct TiledInference {
  using Wanted = std::function<bool(const io::ScanPoint&)>;
  /// Takes a point, its class index, and that class's probability.
  using Sink = std::function<void(const io::ScanPoint&, int64_t, float)>;

  const Task& task;
  transforms::SceneInput input;
  Tiling tiling;
  /// If given, the index that each of the task's classes is reported as. Merged classes add up
  /// their probabilities.
  std::vector<int64_t> merged_rows;

  /// The context around a tile, in metres.
  double margin() const { return static_cast<double>(input.margin) * input.voxel; }

  /// The paper's features are relative to a scene's corner, so such a scene is neither cut nor
  /// joined.
  bool takes_scenes_whole() const { return input.features == "paper"; }

  /// How far apart two files may be and still be tiles of one survey.
  double reach() const { return takes_scenes_whole() ? -INFINITY : margin(); }

  /// Gives `sink` each `wanted` point of the scan once. After each tile, `advance` gets the number
  /// of points in that tile's core.
  void label(const SceneContext& scene, const Wanted& wanted, const Sink& sink,
             const std::function<void(int64_t)>& advance) const;

  /// Visits the tiles that `label` works on. Each wanted point is among the `rows` of one.
  void for_each_tile(const SceneContext& scene, const Wanted& wanted,
                     const std::function<void(const Tile&)>& visit,
                     const std::function<void(int64_t)>& advance) const;
};

}  // namespace pointveil::inference
