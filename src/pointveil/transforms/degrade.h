#pragma once

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"

// Augmentation that makes a clean, dense crop look like a raw or sparse one. The crop has the field
// "label": int64 [N], with -1 for an unlabelled point.

namespace pointveil::transforms {

/// Returns bool [N]: whether each point has a label, or a partial one in the field "excluded".
Tensor has_label(const PointCloud& crop);

/// Keeps each point with the probability `fraction`, and at least one point. If labelled points are
/// rare, all of them are kept.
PointCloud random_subsample(const PointCloud& crop, double fraction, Random& random);

/// Appends copies of random points, 2 to 100 voxels lower, singly and in small clusters. They keep
/// their labels, so a model learns to give such outliers a low confidence. `voxel` is the voxel
/// size in the crop's unit.
PointCloud add_low_noise(const PointCloud& crop, double voxel, Random& random);

}  // namespace pointveil::transforms
