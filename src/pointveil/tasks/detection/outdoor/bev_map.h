#pragma once

#include "pointveil/core/batch.h"
#include "pointveil/nn/kernel_map.h"
#include "pointveil/transforms/frame.h"

// A bird's-eye-view map is a set of voxels with z = 0, packed row by row as any others are. So the
// maps of a batch may differ in size and shape, and the sparse convolution serves as the 2D one.

namespace pointveil {

inline constexpr int64_t kPlanePlaces = 9;

/// One scene's map. With `FrameInput::range` it has all the cells of that range, and the ground is
/// at z = 0. Without, it has the cells near points, and follows the ground beneath them.
struct BevMap {
  Tensor keys;     ///< int64 [N]
  Tensor corners;  ///< [N, 3] in units: each cell's lowest x and y, and its ground
  double cell;     ///< its side, in units

  /// Cells are `cell` voxels wide. Those up to `border` cells from a point count as near.
  static BevMap of(const transforms::Framed& scene, const transforms::FrameInput& input,
                   int64_t cell, int64_t border);

  int64_t size() const { return keys.size(0); }

  /// [N, 3]: the middle of each cell, so high above its ground.
  Tensor centres(double height) const;

  /// Adds the corners as "cells", and what `BevBatch` needs.
  void add_to(Sample& sample) const;
};

/// The maps of a batch, at their own resolution and at half of it.
struct BevBatch {
  explicit BevBatch(const Batch& batch);

  nn::KernelMap fine, coarse;  ///< 3 x 3, within each
  nn::KernelMap down;          ///< 3 x 3 with stride 2, from fine to coarse
  nn::KernelMap up;            ///< 2 x 2 and transposed, from coarse to fine
};

}  // namespace pointveil
