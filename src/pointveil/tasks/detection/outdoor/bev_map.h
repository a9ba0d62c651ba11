#pragma once

#include "pointveil/core/batch.h"
#include "pointveil/nn/kernel_map.h"
#include "pointveil/transforms/frame.h"

// A bird's-eye-view (BEV) map is a set of voxels with z = 0, packed like any other voxels. The maps
// of a batch may therefore differ in size and shape, and sparse convolution serves as the 2D one.

namespace pointveil {

/// The number of kernel offsets of a 3 x 3 convolution.
inline constexpr int64_t kBevKernelVolume = 9;

/// One scene's BEV map. With `FrameInput::range` it has all the cells of that range, and the ground
/// is at z = 0. Without it, the map has only the cells near points, and follows the ground's
/// height.
struct BevMap {
  Tensor keys;     ///< int64 [N]
  Tensor corners;  ///< [N, 3] in units: each cell's lowest x and y, and its ground height
  double cell;     ///< the side of a cell, in units

  /// Cells are `cell` voxels wide. Those up to `border` cells from a point count as near.
  static BevMap of(const transforms::PreprocessedFrame& scene, const transforms::FrameInput& input,
                   int64_t cell, int64_t border);

  int64_t size() const { return keys.size(0); }

  /// The centre of each cell, `height` units above its ground: [N, 3].
  Tensor centres(double height) const;

  /// Adds the corners to the sample as "cells", with the kernel maps of `BevBatch`.
  void add_to(Sample& sample) const;
};

/// The kernel maps of a batch's BEV maps, at full (fine) and half (coarse) resolution.
struct BevBatch {
  explicit BevBatch(const Batch& batch);

  nn::KernelMap fine, coarse;  ///< 3 x 3, within each resolution
  nn::KernelMap down;          ///< 3 x 3 with stride 2, from fine to coarse
  nn::KernelMap up;            ///< 2 x 2 and transposed, from coarse to fine
};

}  // namespace pointveil
