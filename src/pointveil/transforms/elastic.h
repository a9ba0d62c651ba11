#pragma once

#include "pointveil/core/random.h"

namespace pointveil::transforms {

/// Moves `xyz` [N, 3], which lies around the origin, along a smooth random field. The field's nodes
/// are 2 x `granularity` apart, and it moves a point by about a tenth of `magnitude` on each axis.
Tensor distort_elastically(const Tensor& xyz, double granularity, double magnitude, Random& random);

}  // namespace pointveil::transforms
