#pragma once

#include "pointveil/ops/chamfer.h"
#include "pointveil/ops/neighbours.h"

// The tuned back ends of the ops. The public functions have checked the arguments: tensors are
// float32 on the CPU, clouds are contiguous, and no more points are asked for than there are.

namespace pointveil::ops::cpu {

Tensor farthest_points(const Tensor& xyz, int64_t count);
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);
Tensor chamfer_distance(const PointSets& a, const PointSets& b);

}  // namespace pointveil::ops::cpu
