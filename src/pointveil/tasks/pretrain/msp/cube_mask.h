#pragma once

#include "pointveil/core/random.h"

namespace pointveil {

/// Which points of `xyz` ([N, 3], none negative) are hidden: bool [N].
///
/// Space is cut into cubes of this `side`, and round(ratio * n) of the n that have points are
/// drawn. At least one is hidden and one is not, except that a lone cube stays.
Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random);

/// The twelve edges of each cube that has one of `xyz`, as their ends: [cubes * 24, 3].
Tensor cube_edges(const Tensor& xyz, double side);

}  // namespace pointveil
