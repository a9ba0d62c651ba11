#pragma once

#include <array>

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// The slope of the ground along x and y, for `xyz` [N, 3]: the median rise between the lowest
/// points of adjacent square cells that are `side` wide. It is 0 if there are too few to tell.
std::array<double, 2> ground_slope(const Tensor& xyz, double side);

}  // namespace pointveil::transforms
