#pragma once

#include "pointveil/core/tensor.h"

// What a model is told about each point of a scene. `attributes` is as in scene.h, and a missing
// one gives features of 0.

namespace pointveil::transforms {

inline constexpr int64_t kPaperFeatures = 6;
inline constexpr int64_t kLidarFeatures = 5;
inline constexpr int64_t kLocalFeatures = 20;

/// [N, 6]: colour, then `metres` [N, 3].
Tensor paper_features(const Tensor& metres, const Tensor& attributes);

/// [N, 20], for `xyz` [N, 3] in voxels:
///
/// - 0-3: colour, and 1 if it is present. 4-5: intensity likewise.
/// - 6-8: one over the pulse's returns, whether this is its last, and 1 if they are present.
/// - 9-11: the place within the voxel.
/// - 12-19: heights h, as sign(h) log(1 + 4 |h|) / 2, within the 3 x 3 cells around. For cells
///   of 1, 2 and 8 voxels: above the lowest point, and above the median of the cells' lowest. Then
///   above the lowest for cells of 32, and below the highest for cells of 1. A point for
///   which `is_noise` (bool [N], if given) holds is neither the lowest nor the highest of a cell.
Tensor local_features(const Tensor& xyz, const Tensor& attributes, const Tensor& is_noise = {});

}  // namespace pointveil::transforms
