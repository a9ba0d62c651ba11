#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// Sets of points, padded to one size.
struct PointSets {
  Tensor xyz;    ///< floating point [P, n, 3]
  Tensor sizes;  ///< int64 [P]: how many leading points of each set count; all, if undefined
};

/// Squared-L2 Chamfer distance of each pair of sets: [P], differentiable in both.
///
/// It is the mean squared distance from a point of `a` to its nearest in `b`, plus the same from
/// `b` to `a`. A pair with an empty set has distance 0 and no gradient.
Tensor chamfer_distance(const PointSets& a, const PointSets& b);

/// The L1 form, for full sets [P, n, 3] and [P, m, 3]: distances are not squared, and the two
/// directions are averaged.
Tensor chamfer_l1_distance(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
