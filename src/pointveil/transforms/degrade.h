#pragma once

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"

// Augmentation that makes a clean and dense crop look like a raw or sparse one. The crop has the
// field "label" (int64, -1 for none).

namespace pointveil::transforms {

/// Keeps a random `share` of the points, and at least one. Where labels are so few that thinning
/// would waste them, all labelled points stay.
PointCloud thin_randomly(const PointCloud& crop, double share, Random& random);

/// Copies random points downwards, singly and in small clusters, by 2 to 100 voxels. They keep
/// their labels, so a model learns to be unsure of such points. `voxel` is in the crop's unit.
PointCloud add_low_noise(const PointCloud& crop, double voxel, Random& random);

}  // namespace pointveil::transforms
