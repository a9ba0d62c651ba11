// A network sees some tens of metres, so it takes the middle of a wide, flat roof for ground. The
// ground check finds such errors from how a whole patch of predicted ground meets its surroundings.
#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil {

enum class GroundFault : uint8_t {
  kNone,
  kRoof,   ///< The patch mostly continues, at the same height, as a building.
  kSpike,  ///< It is small, and ends in a drop on all sides.
  kPit,    ///< It is tiny, and ends in a wall of ground on all sides.
};

/// Joins the points of `is_ground` into patches without steps, and judges each patch by its
/// boundary. `xyz` is float32 [N, 3], in voxels and non-negative. The masks are bool [N]. Returns
/// the `GroundFault` of each point as uint8 [N]. All tensors are on the CPU.
Tensor find_ground_faults(const Tensor& xyz, const Tensor& is_ground, const Tensor& is_building);

}  // namespace pointveil
