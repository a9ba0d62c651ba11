#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// The Hungarian method. For each matrix of `costs` (finite, [P, n, m] with n <= m), the distinct
/// columns for its rows whose costs have the least sum: int64 [P, n]. It takes n²m steps.
/// It runs on the CPU, wherever the costs are.
Tensor cheapest_assignment(const Tensor& costs);

/// Earth Mover's distance between sets of equal size, each [P, n, 3]: the mean squared distance
/// under the best one-to-one matching, [P]. No gradient flows through the matching.
Tensor earth_movers_distance(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
