#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// Farthest point sampling (FPS): returns int64 [count], rows of `xyz` (float32 [N, 3], not empty).
///
/// It starts at row 0, then repeatedly takes the point that is farthest from those already picked;
/// ties go to the lowest row. No row repeats until all are taken: with count > N, the N picks
/// repeat in order.
Tensor farthest_points(const Tensor& xyz, int64_t count);

}  // namespace pointveil::ops
