#pragma once

#include <span>

#include "pointveil/data/scenes/point_store.h"

namespace pointveil::data {

/// Statistics of a scan's geometry that show its density, its unit and its up axis. They are
/// measured around 1,000 evenly spread points. Lengths are in metres, and 0 if they are unknown.
struct ScanStats {
  /// The median distance from a point to its eighth nearest neighbour, ignoring duplicates. Where
  /// density varies, as around a scanner, it is 0.6 times the 90th percentile if that is larger.
  double spacing = 0;

  // A wrong unit scales these two as it does the spacing, but a lower density hardly changes them.
  double height = 0;     ///< The 95th percentile of the height above the lowest points nearby.
  double roughness = 0;  ///< The 20th percentile of the RMS residual of a plane fit to 9 points.

  Vec3 facing{};  ///< The fraction of the points on flat surfaces whose normal is near each axis.
  Vec3 extent{};  ///< The distance from the 1st to the 99th percentile along each axis.

  /// The median number of points a square metre, seen from above, in a square around each point.
  double density = 0;
  double unevenness = 0;  ///< The 90th percentile of that number over its 10th.

  static ScanStats of(const PointStore& store);

  /// Combines several scans: the largest extent, and the median of each other known value.
  static ScanStats typical(std::span<const ScanStats> scans);
};

}  // namespace pointveil::data
