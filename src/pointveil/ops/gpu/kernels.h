#pragma once

#include "pointveil/ops/neighbours.h"

// The GPU kernels of the ops. They take the same arguments as those of cpu/kernels.h, on any
// device.

namespace pointveil::ops::gpu {

Tensor farthest_points(const Tensor& xyz, int64_t count);
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);
Tensor ball_query(const Tensor& queries, const Tensor& xyz, float squared_radius, int64_t count);

}  // namespace pointveil::ops::gpu
