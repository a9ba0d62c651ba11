#pragma once

#include "pointveil/core/random.h"

namespace pointveil {

/// Returns which points of `xyz` ([N, 3], none negative) are masked: bool [N].
///
/// Space is cut into cubes of this `side`, and round(ratio * n) of the n occupied cubes are masked.
/// At least one is masked and one is visible, except that a single cube stays visible.
Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random);

/// The two ends of the twelve edges of each cube that `xyz` occupies: [cubes * 24, 3].
Tensor cube_edges(const Tensor& xyz, double side);

}  // namespace pointveil
