#pragma once

#include "pointveil/core/random.h"

namespace pointveil {

/// Which points of `xyz` ([N, 3], none negative) are hidden: bool [N].
///
/// Space is cut into cubes of this `side`, and round(ratio * n) of the n that have points are
/// drawn. At least one is hidden and one is not, except that a lone cube stays.
Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random);

}  // namespace pointveil
