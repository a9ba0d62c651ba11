#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// Returns bool [N]: which of `xyz` ([N, 3], in voxels, non-negative) lie under solid ground. Solid
/// ground is a thin, dense layer that no pulse passes, so the few points below it are noise even if
/// they are shallow. A roof or a table is told from ground by the step down at its edge.
Tensor find_points_below_ground(const Tensor& xyz);

}  // namespace pointveil::transforms
