#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil::ops {

/// A batch of point sets, padded to one size.
struct PointSets {
  Tensor xyz;    ///< floating point [P, n, 3]
  Tensor sizes;  ///< int64 [P]: how many leading points of each set are valid; undefined for all
};

/// Returns the squared-L2 Chamfer distance (CD-L2) of each pair of sets: [P], differentiable in
/// both.
///
/// It is the mean squared distance from a point of `a` to its nearest in `b`, plus the same from
/// `b` to `a`. A pair with an empty set has distance 0 and no gradient.
Tensor chamfer_distance(const PointSets& a, const PointSets& b);

/// Returns the L1 Chamfer distance (CD-L1) of unpadded sets [P, n, 3] and [P, m, 3]: [P]. Distances
/// are not squared, and the two directions are averaged.
Tensor chamfer_l1_distance(const Tensor& a, const Tensor& b);

}  // namespace pointveil::ops
