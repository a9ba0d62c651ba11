#pragma once

#include <cstdint>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// The bins of a 3D shape context: the ball around a point, divided by polar angle, azimuth and
/// radius at one or more resolutions. The defaults are the MSP paper's, with lengths in voxels.
struct ShapeContextBins {
  struct Partition {
    int64_t polar, azimuth, radial;

    int64_t count() const { return polar * azimuth * radial; }
  };

  double radius = 7.5;
  double softening = 15;  ///< ξ: shells are equally thick in log(distance + ξ)
  std::vector<Partition> partitions{{2, 4, 3}, {4, 8, 5}};

  int64_t count() const;
  /// Returns the centre of each bin of the last partition, relative to the ball's centre:
  /// [bins of that partition, 3].
  Tensor finest_bin_centres() const;
};

/// Returns the binary shape context of each of `queries` [Q, 3]: bool [Q, bins.count()], true where
/// a bin holds a point of `xyz` [N, 3].
///
/// Every point nearer than the radius counts, except those at the query itself. The partitions are
/// concatenated. Each is ordered by polar angle (from +z), then azimuth (from +x towards +y), then
/// distance.
Tensor shape_context(const Tensor& queries, const Tensor& xyz, const ShapeContextBins& bins);

}  // namespace pointveil::ops
