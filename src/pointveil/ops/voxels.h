#pragma once

#include <cstdint>

#include "pointveil/core/tensor.h"

// A voxel is the unit cube at whole coordinates (x, y, z), each from 0 to below `kMaxVoxels`. A
// set of voxels is a sorted int64 tensor of keys, which order them by x, then y, then z. Unlike
// Morton's, that order survives a shift of the scene, so ties fall alike in every tile, and a
// window's neighbours are found by walking, with no hash table.

namespace pointveil::ops {

inline constexpr int64_t kMaxVoxels = 1 << 20;

/// One bit more than a coordinate needs, so that a step off the edge lands on no voxel.
inline constexpr int64_t kKeyBits = 21;

constexpr int64_t voxel_key(int64_t x, int64_t y, int64_t z) {
  return (x * (1 << kKeyBits) + y) * (1 << kKeyBits) + z;
}

/// The key of the voxel around each of `xyz`, [N, 3] in voxels. An error if it is out of range.
Tensor voxel_keys(const Tensor& xyz);

/// int64 [V, 3]
Tensor voxel_coordinates(const Tensor& keys);

struct Voxelisation {
  Tensor keys;  ///< int64 [V]: the occupied voxels
  Tensor rows;  ///< int64 [N]: each point's voxel

  /// Each voxel's mean of `values` [N, C]: [V, C].
  Tensor mean(const Tensor& values) const;
};

/// `xyz` is [N, 3], in voxels.
Voxelisation voxelise(const Tensor& xyz);

/// Along each axis, output o reads the inputs from stride * o - padding on, `size` of them.
struct Window {
  int64_t size = 3;
  int64_t stride = 1;
  int64_t padding = 1;

  int64_t volume() const { return size * size * size; }
};

/// Each output reads its own 2 x 2 x 2 inputs.
inline constexpr Window kHalving{.size = 2, .stride = 2, .padding = 0};

/// Every output that reads one of `inputs`, for a window of stride 2 and size 2 or 3.
Tensor strided_voxels(const Tensor& inputs, const Window& window);

/// int32 [outputs, window.volume()]: the row of `inputs` that each output reads at each place of
/// its window, ordered by x, y, z; or -1 where there is none.
Tensor window_rows(const Tensor& inputs, const Tensor& outputs, const Window& window);

}  // namespace pointveil::ops
