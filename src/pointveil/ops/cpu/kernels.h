#pragma once

#include "pointveil/ops/chamfer.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/ops/voxels.h"

// The SIMD kernels of the ops for the CPU. The public functions have checked the arguments: tensors
// are float32 on the CPU, clouds are contiguous, and no more points are asked for than there are.

namespace pointveil::ops::cpu {

Tensor farthest_points(const Tensor& xyz, int64_t count);
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);
Neighbours nearest_in_tree(const Tensor& queries, const Tensor& xyz, int64_t k);
NeighbourLists points_within(const Tensor& queries, const Tensor& xyz, float squared_radius);
Tensor ball_query(const Tensor& queries, const Tensor& xyz, float squared_radius, int64_t count);
Tensor shape_context(const Tensor& queries, const Tensor& xyz, const ShapeContextBins& bins);
Tensor chamfer_distance(const PointSets& a, const PointSets& b);

// These take int64 keys.
Voxelisation distinct_keys(const Tensor& keys);
Tensor window_rows(const Tensor& inputs, const Tensor& outputs, const Window& window);

}  // namespace pointveil::ops::cpu
