#pragma once

#include <span>
#include <vector>

#include "pointveil/core/batch.h"
#include "pointveil/core/settings.h"
#include "pointveil/nn/kernel_map.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/voxels.h"

namespace pointveil {

/// The number of kernel offsets of a 3 x 3 x 3 submanifold convolution.
inline constexpr int64_t kSubmanifoldKernelVolume = 27;

/// Nine levels have a stride of 256 voxels, the period of the lattice that all tiles are aligned
/// to. With more, the coarsest voxels of neighbouring tiles would not line up.
inline constexpr size_t kMaxLevels = 9;

/// The occupied voxels of a batch of scenes at each level, with the kernel maps of the sparse
/// convolutions. Level 0 is the finest, and each further level halves the resolution.
class VoxelPyramid {
 public:
  /// Adds the pyramid to a sample whose cloud is in voxels and has the field "features".
  /// `downsampling` holds the kernel from each level to the next.
  static void prepare(Sample& sample, std::span<const ops::Window> downsampling);

  /// Declares the setting "widths" of an encoder that has one for each level.
  static void declare_widths(Settings& settings, std::vector<int64_t>& widths);

  /// The side of a level's voxels, in voxels of level 0.
  static constexpr int64_t stride(size_t level) { return int64_t{1} << level; }

  explicit VoxelPyramid(const Batch& batch) : batch_(batch) {}

  /// The mean of the points' features in each voxel of level 0: [V, channels].
  const Tensor& features() const { return batch_.packed("voxel_features"); }

  const Tensor& keys(size_t level) const;

  /// The centres of a level's voxels, in voxels of level 0: (coordinate + 1/2) x stride.
  ops::Scenes centres(size_t level) const;

  /// The kernel map of the submanifold convolutions at a level.
  nn::KernelMap submanifold_map(size_t level) const;

  /// The kernel map of the strided convolution from `level - 1` to `level`.
  nn::KernelMap downsampling_map(size_t level) const;

  /// For each level of `features`, the feature of the voxel nearest to each query, and then the
  /// offset to that voxel: [Q, the sum of the widths + 3 * levels].
  Tensor nearest_at_all_levels(std::span<const Tensor> features, const ops::Scenes& queries) const;

 private:
  const Batch& batch_;
};

/// Finds the finest voxels of a pyramid by position. It may outlive the pyramid's batch.
struct VoxelLookup {
  explicit VoxelLookup(const VoxelPyramid& pyramid)
      : keys(pyramid.keys(0)), centres(pyramid.centres(0)) {}

  /// The row of the voxel that each query lies in, or else of the nearest one in its scene.
  Tensor rows_at(const ops::Scenes& queries) const;

  Tensor keys;
  ops::Scenes centres;
};

}  // namespace pointveil
