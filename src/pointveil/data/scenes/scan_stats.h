#pragma once

#include <span>

#include "pointveil/data/scenes/point_store.h"

namespace pointveil::data {

/// What the geometry of a scan tells of its density, its unit and its up axis. It is measured
/// around a thousand evenly spread points. Lengths are metres, and 0 where they are not known.
struct ScanStats {
  /// The median distance from a point to its eighth nearest neighbour. Where density varies as it
  /// does around a scanner, it is 0.6 of the ninth decile, if that is more. Copies do not count.
  double spacing = 0;

  // A wrong unit scales these two as it does the spacing, but a lower density hardly changes them.
  double height = 0;     ///< the 95th percentile of the height above the lowest points nearby
  double roughness = 0;  ///< the 20th percentile of the RMS residual of a plane through 9 points

  Vec3 facing{};  ///< the share of the points that are on a flat surface which faces each axis
  Vec3 extent{};  ///< along each axis, without the outermost hundredth at each end

  static ScanStats of(const PointStore& store);

  /// Of several scans: the median of each length and share that is known, and the largest extent.
  static ScanStats typical(std::span<const ScanStats> scans);
};

}  // namespace pointveil::data
