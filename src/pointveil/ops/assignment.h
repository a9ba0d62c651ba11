#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// Solves the linear assignment problem (bipartite matching) by the Hungarian algorithm.
///
/// `costs` is finite [P, n, m] with n <= m. The result is int64 [P, n]: for each matrix, a distinct
/// column for each row, such that the total cost is minimal. It takes O(n²m) time for a matrix and
/// always runs on the CPU; the result is on the device of `costs`.
Tensor cheapest_assignment(const Tensor& costs);

/// Returns the Earth Mover's distance (EMD) between point sets of equal size, each [P, n, 3]: the
/// mean squared distance under the best one-to-one matching, [P]. It is differentiable in both
/// sets, with the matching held fixed.
Tensor earth_movers_distance(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
