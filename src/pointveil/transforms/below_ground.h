#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// bool [N]: which of `xyz` ([N, 3] in voxels, none negative) lie under solid ground. That is a
/// thin and dense layer, which no pulse passes, so the few points below it are noise however
/// shallow they are. A roof or a table is solid too, but it ends in a step down to a lower level.
Tensor find_points_below_ground(const Tensor& xyz);

}  // namespace pointveil::transforms
