#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// bool [N]: which of `xyz` ([N, 3] in voxels, none negative) are low noise, such as a lidar's
/// multipath returns. Those are points under solid ground, and single points and clusters that
/// touch no large surface and lie well below every such surface nearby.
Tensor find_low_noise(const Tensor& xyz);

}  // namespace pointveil::transforms
