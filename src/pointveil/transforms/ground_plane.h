#pragma once

#include <array>

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// Returns the ground's slope along x and y for `xyz` [N, 3]: the median rise over run between the
/// lowest points of adjacent BEV cells that are `side` wide. It is 0 if there are too few cells.
std::array<double, 2> ground_slope(const Tensor& xyz, double side);

}  // namespace pointveil::transforms
