#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// Returns bool [N]: which of `xyz` ([N, 3], in voxels, non-negative) are low noise, such as a
/// lidar's multipath returns. These are the points under solid ground, and the outliers and small
/// clusters that touch no large surface and lie well below all such surfaces nearby.
Tensor find_low_noise(const Tensor& xyz);

}  // namespace pointveil::transforms
