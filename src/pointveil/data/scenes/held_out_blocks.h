#pragma once

#include <set>
#include <span>

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Squares of the map whose labels training does not see, for data that has no splits. They are
/// the same for all scans, so a point that two files share is held out of both.
struct HeldOutBlocks {
  double side = 1;            ///< in metres
  std::set<uint64_t> blocks;  ///< each as a hash of its place

  /// About a fifth of the points of the book's classes, chosen by the seed. No class loses more
  /// than a third, so that one of a few labelled patches is still learnt.
  static HeldOutBlocks choose(std::span<const Scan> scans, const LabelMap& label_map, double voxel,
                              int64_t seed);

  bool holds(const Vec3& point) const {
    return !blocks.empty() && blocks.contains(block_of(point));
  }
  uint64_t block_of(const Vec3& point) const;
};

}  // namespace pointveil::data
