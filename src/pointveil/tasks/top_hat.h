#pragma once

#include <array>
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

inline constexpr auto kOpeningRadii = std::to_array<int64_t>({1, 3, 8, 20});  // in cells
inline constexpr int64_t kHeightThresholds = 9;
inline constexpr int64_t kOrdinalHeights = std::ssize(kOpeningRadii) * kHeightThresholds;

/// Returns whether the top-hat heights of the points `rows` (int64 [Q]) exceed 1/4, 1/2, 1 and so
/// on up to 64 voxels, for each of `kOpeningRadii` in turn: bool [Q, kOrdinalHeights]. Classes such
/// as low and medium vegetation are defined by thresholds like these.
Tensor ordinal_heights(const Tensor& xyz, const Tensor& is_noise, const Tensor& rows);

}  // namespace pointveil
