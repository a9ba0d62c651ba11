#pragma once

#include <cstdint>

#include "pointveil/core/tensor.h"

// A voxel is the unit cube at integer coordinates (x, y, z), each in [0, `kMaxVoxels`). A set of
// voxels is a sorted int64 tensor of keys, which order them by x, then y, then z. Unlike Morton
// order, this order does not change when the scene is shifted, so ties break alike in every tile.
// It also lets a convolution's neighbours be found by a linear scan, with no hash table.

namespace pointveil::ops {

inline constexpr int64_t kMaxVoxels = 1 << 20;

/// One bit more than a coordinate needs, so that a step past the edge never wraps to another voxel.
inline constexpr int64_t kKeyBits = 21;

constexpr int64_t voxel_key(int64_t x, int64_t y, int64_t z) {
  return (x * (1 << kKeyBits) + y) * (1 << kKeyBits) + z;
}

/// Returns the key of the voxel that contains each of `xyz` ([N, 3], in voxels): int64 [N]. Throws
/// if there are no points, or if one is out of range.
Tensor voxel_keys(const Tensor& xyz);

/// Returns the coordinates of the voxels `keys` [V]: int64 [V, 3].
Tensor voxel_coordinates(const Tensor& keys);

struct Voxelisation {
  Tensor keys;  ///< int64 [V]: the occupied voxels
  Tensor rows;  ///< int64 [N]: each point's row in `keys` (the inverse map)

  /// Returns each voxel's mean of the per-point `values` [N, C]: [V, C].
  Tensor mean(const Tensor& values) const;
};

/// Voxelisation (voxelization, grid sampling) of `xyz`: [N, 3], in units of the voxel size.
Voxelisation voxelise(const Tensor& xyz);

/// The kernel size, stride and padding of a 3D convolution. Along each axis, output o reads `size`
/// inputs, starting at stride * o - padding.
struct Window {
  int64_t size = 3;
  int64_t stride = 1;
  int64_t padding = 1;

  int64_t volume() const { return size * size * size; }
};

/// Downsampling by 2: each output reads 2 x 2 x 2 inputs, and windows do not overlap.
inline constexpr Window kDownsampleBy2{.size = 2, .stride = 2, .padding = 0};

/// Returns the output voxels of a strided sparse convolution: those whose window holds one of
/// `inputs`. The window must have stride 2, and size 2 or 3.
Tensor strided_voxels(const Tensor& inputs, const Window& window);

/// Returns the kernel map of a sparse convolution, int32 [outputs, window.volume()]: the row of
/// `inputs` that each output reads at each kernel offset (ordered by x, y, z), or -1 where that
/// voxel is empty.
Tensor window_rows(const Tensor& inputs, const Tensor& outputs, const Window& window);

}  // namespace pointveil::ops
