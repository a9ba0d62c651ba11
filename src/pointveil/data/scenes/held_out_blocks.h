#pragma once

#include <set>
#include <span>

#include "pointveil/data/hold_out.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// A spatial hold-out for data without splits: squares in xy whose labels training does not see.
/// All scans share one grid, so a point that is in two files is held out of both.
struct HeldOutBlocks {
  double side = 1;            ///< in metres
  std::set<uint64_t> blocks;  ///< the hashes of their grid coordinates

  /// Chooses blocks with about a fifth of the points of `label_map.classes`: every fifth block of
  /// the grid, a knight's move apart. No class loses more than a third, so that a class with few
  /// labelled patches is still learnt.
  static HeldOutBlocks choose(std::span<const Scan> scans, const LabelMap& label_map, double voxel,
                              HoldOutSeed seed);

  bool holds(const Vec3& point) const {
    return !blocks.empty() && blocks.contains(block_of(point));
  }
  uint64_t block_of(const Vec3& point) const;
  bool is_on_lattice(const Vec3& point) const;
};

}  // namespace pointveil::data
