// Rules that use the predicted ground of an airborne scan to correct the other predictions. Each
// changes `probabilities` (float32 [N, classes], on the CPU) in place. `xyz` is float32 [N, 3], in
// voxels and non-negative, and `classes` has the ASPRS code of each column.
#pragma once

#include <span>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// Moves most of the probability of ground that has a `GroundFault` to another class: a roof's to
/// building, a pit's to low noise, and a spike's to the likeliest class that is neither ground nor
/// noise. `classes` must have ground and building.
void correct_ground(const Tensor& xyz, std::span<const int64_t> classes,
                    const Tensor& probabilities);

/// Gives all of a point's probability of vegetation to the low, medium or high class, by its height
/// above the predicted ground. Low, medium and high vegetation begin at `limits`, in voxels. A
/// point that is nearer to the ground than the first gives it to the ground. Without any ground,
/// nothing changes. `classes` must have ground and high vegetation, which stands in for a lower
/// class that it lacks.
void split_vegetation(const Tensor& xyz, std::span<const int64_t> classes,
                      std::array<double, 3> limits, const Tensor& probabilities);

}  // namespace pointveil
