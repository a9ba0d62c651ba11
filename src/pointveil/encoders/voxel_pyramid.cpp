#include "pointveil/encoders/voxel_pyramid.h"

#include <fmt/format.h>

namespace pointveil {
namespace {

std::string at_level(std::string_view name, size_t level) {
  return fmt::format("{}{}", name, level);
}

}  // namespace

void VoxelPyramid::prepare(Sample& sample, std::span<const ops::Window> downsampling) {
  Tensor xyz = sample.cloud.xyz;
  Tensor features = sample.cloud.fields.at("features");
  // Low noise is left out, or its voxels would affect the features of the surface above it.
  if (const auto noise = sample.cloud.fields.find("is_noise");
      noise != sample.cloud.fields.end() && noise->second.any().item<bool>()) {
    xyz = xyz.index({~noise->second});
    features = features.index({~noise->second});
  }
  const ops::Voxelisation voxels = ops::voxelise(xyz);
  sample.add("voxel_features", voxels.mean(features));
  Tensor keys = voxels.keys;
  for (size_t level = 0; level <= downsampling.size(); ++level) {
    if (level > 0) {
      const Tensor finer = std::exchange(keys, ops::strided_voxels(keys, downsampling[level - 1]));
      sample.add_indices(at_level("into", level),
                         ops::window_rows(finer, keys, downsampling[level - 1]),
                         at_level("voxels", level - 1));
    }
    sample.add(at_level("voxels", level), keys);
    sample.add_indices(at_level("within", level), ops::window_rows(keys, keys, {}),
                       at_level("voxels", level));
  }
}

const Tensor& VoxelPyramid::keys(size_t level) const {
  return batch_.packed(at_level("voxels", level));
}

ops::Scenes VoxelPyramid::centres(size_t level) const {
  return {(ops::voxel_coordinates(keys(level)).to(at::kFloat) + 0.5) * stride(level),
          batch_.offsets(at_level("voxels", level))};
}

nn::KernelMap VoxelPyramid::submanifold_map(size_t level) const {
  return {batch_.packed(at_level("within", level)), keys(level).size(0)};
}

nn::KernelMap VoxelPyramid::downsampling_map(size_t level) const {
  return {batch_.packed(at_level("into", level)), keys(level - 1).size(0)};
}

}  // namespace pointveil
