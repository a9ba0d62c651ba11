#pragma once

#include <vector>

#include "pointveil/data/scenes/scan.h"

namespace pointveil::inference {

/// A scan with the adjacent ones that give its edges their context.
struct SceneContext {
  data::Scan scan;
  std::vector<data::Scan> neighbours;
  Vec3 anchor{};  ///< the origin of the voxel lattice
};

/// Finds which scans are tiles of one survey. Those share a voxel lattice and a scale of
/// intensities, so that a file gives the same labels whole or cut into pieces.
///
/// Tiles have the same CRS, and lie within `reach` of each other. A scan that overlaps another by
/// over a quarter is no tile: frames of a moving sensor, and rooms, each have their own origin.
class Mosaic {
 public:
  using Load = std::function<data::Scan(size_t index)>;

  /// `scans` need only their summaries. `load` reads one again with its points.
  Mosaic(std::vector<data::Scan> scans, double reach, Load load);

  /// Loads a scan and its neighbours, and releases the points of every other scan.
  SceneContext around(size_t index);

 private:
  void find_neighbours(double reach);
  void find_surveys();
  void pool_intensities(const std::vector<size_t>& members);

  std::vector<data::Scan> scans_;
  Load load_;
  std::vector<std::vector<size_t>> neighbours_;
  std::vector<Vec3> anchors_;
  std::vector<size_t> loaded_;
};

}  // namespace pointveil::inference
