#pragma once

#include "pointveil/core/random.h"

namespace pointveil {

/// Returns which points of `xyz` ([N, 3], none negative) are masked: bool [N].
///
/// Space is cut into cubes of this `side`, and round(ratio * n) of the n occupied cubes are masked.
/// At least one is masked and one is visible, except that a single cube stays visible.
Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random);

/// If the crop `xyz` is smaller than one cube, returns that and the settings to change, and
/// otherwise "". `xyz` and `side` are in voxels of `voxel` metres.
std::string why_nothing_to_mask(const Tensor& xyz, double side, double voxel);

/// The two ends of the twelve edges of each cube that `xyz` occupies: [cubes * 24, 3].
Tensor cube_edges(const Tensor& xyz, double side);

}  // namespace pointveil
