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

void VoxelPyramid::declare_widths(Settings& settings, std::vector<int64_t>& widths) {
  settings.read("widths", widths, 1, 2048,
                "The channels of each level, from fine to coarse. Each level halves the "
                "resolution, and there are at most 9 of them.");
  settings.require(widths.size() <= kMaxLevels, "widths",
                   fmt::format("have at most {} values", kMaxLevels));
}

Tensor VoxelPyramid::nearest_at_all_levels(std::span<const Tensor> features,
                                           const ops::Scenes& queries) const {
  std::vector<Tensor> parts;
  for (size_t level = 0; level < features.size(); ++level) {
    const ops::Scenes voxels = centres(level);
    const Tensor rows = ops::nearest_in_scenes(queries, voxels, 1).rows.flatten();
    parts.push_back(gather_rows(features[level], rows));
    parts.push_back(((gather_rows(voxels.xyz, rows) - queries.xyz) / stride(level + 1)).asinh());
  }
  return at::cat(parts, 1);
}

Tensor VoxelLookup::rows_at(const ops::Scenes& queries) const {
  std::vector<Tensor> parts;
  for (int64_t scene = 0; scene < queries.count(); ++scene) {
    const Tensor xyz = queries.of(scene);
    if (xyz.size(0) == 0) continue;
    const Tensor occupied = centres.of(scene, keys);
    const Tensor wanted = ops::voxel_keys(xyz.clamp(0, ops::kMaxVoxels - 1));
    const Tensor rows = at::searchsorted(occupied, wanted).clamp_max(occupied.size(0) - 1);
    const Tensor misses = occupied.index_select(0, rows).ne(wanted).nonzero().flatten();
    if (misses.size(0) > 0) {
      const auto nearest = ops::nearest_neighbours(gather_rows(xyz, misses), centres.of(scene), 1);
      rows.index_copy_(0, misses, nearest.rows.flatten());
    }
    parts.push_back(rows + centres.start(scene));
  }
  return at::cat(parts);
}

}  // namespace pointveil
