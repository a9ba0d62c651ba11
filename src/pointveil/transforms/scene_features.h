#pragma once

#include "pointveil/core/tensor.h"

// What a model is told about each point of a scene. `attributes` is as in scene.h, and a missing
// one gives features of 0.

namespace pointveil::transforms {

inline constexpr int64_t kPaperFeatures = 6;
inline constexpr int64_t kLocalFeatures = 16;

/// [N, 6]: colour, then `metres` [N, 3] from their least values.
Tensor paper_features(const Tensor& metres, const Tensor& attributes);

/// [N, 16], for `xyz` [N, 3] in voxels:
///
/// - 0-3: colour, and 1 if it is present. 4-5: intensity likewise.
/// - 6-8: one over the pulse's returns, whether this is its last, and 1 if they are present.
/// - 9-11: the place within the voxel.
/// - 12-14: the log of the height above the lowest point in the 3 x 3 cells around, for cells of
///   2, 8 and 32 voxels. 15: the same of the depth below the highest, for cells of 2.
Tensor local_features(const Tensor& xyz, const Tensor& attributes);

}  // namespace pointveil::transforms
