#pragma once

#include <span>
#include <vector>

#include "pointveil/core/batch.h"
#include "pointveil/nn/kernel_map.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/voxels.h"

namespace pointveil {

/// The places of a 3 x 3 x 3 submanifold convolution.
inline constexpr int64_t kSubmanifoldPlaces = 27;

/// Tiles share a lattice up to a stride of 256.
inline constexpr size_t kMaxLevels = 9;

/// The voxels of a batch of scenes at resolutions that halve, with the maps between them.
class VoxelPyramid {
 public:
  /// The sample's cloud is in voxels, and has the field "features". `entries` are the windows
  /// from each level to the next.
  static void prepare(Sample& sample, std::span<const ops::Window> entries);

  /// The side of a level's voxels, in voxels of level 0.
  static constexpr int64_t stride(size_t level) { return int64_t{1} << level; }

  explicit VoxelPyramid(const Batch& batch) : batch_(batch) {}

  /// Each finest voxel's mean of its points' features.
  const Tensor& features() const { return batch_.packed("voxel_features"); }

  const Tensor& keys(size_t level) const;

  /// (coordinate + 1/2) x stride, in finest voxels.
  ops::Scenes centres(size_t level) const;

  /// For submanifold convolutions at a level.
  nn::KernelMap within(size_t level) const;

  /// From the level before to this one.
  nn::KernelMap into(size_t level) const;

 private:
  const Batch& batch_;
};

}  // namespace pointveil
