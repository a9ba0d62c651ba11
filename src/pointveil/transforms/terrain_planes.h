#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

inline constexpr int64_t kTerrainPlaneFeatures = 7;

/// Describes each of `xyz` ([N, 3], in voxels, non-negative) relative to local planes that estimate
/// the terrain. Unlike a height above the lowest point nearby, this is not biased on a slope.
///
/// A BEV cell's plane is fitted to the lowest points of the 3 x 3 cells around it, by iteratively
/// reweighted least squares. Points above the plane lose their weight, as in Kraus and Pfeifer's
/// robust interpolation. Points marked in `is_noise` (bool [N]) are left out of the fits.
///
/// Returns float32 [N, 7]. For cells of 2, 4 and 8 voxels, there are the height above the plane and
/// the RMS residual of its fit, both in voxels. The last column is the slope of the middle plane.
Tensor terrain_planes(const Tensor& xyz, const Tensor& is_noise);

}  // namespace pointveil::transforms
