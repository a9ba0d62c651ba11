#pragma once

#include <span>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// The side of the BEV cells in which `top_hat_heights` takes the lowest point, in voxels.
inline constexpr double kTopHatCell = 2;

/// Returns each point's height above the morphological opening of the lowest surface (the white
/// top-hat transform), for square windows that reach `radii` cells to each side: [N, radii].
///
/// An opening removes what is narrower than its window, and keeps slopes. So a small window gives
/// the height above a table or a roof, and a large one the height above the floor or the terrain.
/// `xyz` [N, 3] is in voxels and not negative. Points marked in `is_noise` (bool [N]) are not part
/// of the surface, and those with no surface in reach get a height of 0.
Tensor top_hat_heights(const Tensor& xyz, const Tensor& is_noise, std::span<const int64_t> radii);

}  // namespace pointveil
