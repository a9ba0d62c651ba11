#pragma once

#include <cstdint>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// How the ball around a point is cut into bins. The defaults are the MSP paper's, in voxels.
struct ContextBins {
  struct Partition {
    int64_t polar, azimuth, radial;

    int64_t count() const { return polar * azimuth * radial; }
  };

  double radius = 7.5;
  double softening = 15;  ///< ξ: shells are equally thick in log(distance + ξ)
  std::vector<Partition> partitions{{2, 4, 3}, {4, 8, 5}};

  int64_t count() const;
  /// The middle of each bin of the last partition, from the ball's centre: [its count, 3].
  Tensor finest_middles() const;
};

/// Which bins around each of `queries` [Q, 3] hold a point of `xyz` [N, 3]: bool [Q, bins.count()].
///
/// Every point nearer than the radius counts, except those at the query itself. Partitions follow
/// one another, each ordered by the angle from +z, that from +x towards +y, and then distance.
Tensor shape_context(const Tensor& queries, const Tensor& xyz, const ContextBins& bins);

}  // namespace pointveil::ops
