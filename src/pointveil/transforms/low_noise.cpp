#include "pointveil/transforms/low_noise.h"

#include <vector>

#include "pointveil/core/disjoint_sets.h"
#include "pointveil/transforms/below_ground.h"
#include "pointveil/transforms/height_grid.h"

namespace pointveil::transforms {
namespace {

// Lengths are in voxels. With these values, real ground under forest is not mistaken for noise.
constexpr float kBlockWidth = 8;
constexpr float kBlockHeight = 3;
constexpr int64_t kMinPointsOfCore = 4;
constexpr int64_t kMinPointsOfSurface = 30;
constexpr float kMaxSpeckWidth = 10;
constexpr float kMaxClusterWidth = 60;
constexpr float kMinDepth = 3;
constexpr float kMinDepthInTheOpen = 12;  // shallower ones may be sparse ground beside a car

/// The points of a connected component of blocks.
struct Component {
  std::array<HeightRange, 3> extent;  ///< along x, y and z
  int64_t points = 0;
  int64_t covered = 0;  ///< The number of its points with another component above them.

  float width() const {
    return std::max(extent[0].high - extent[0].low, extent[1].high - extent[1].low);
  }

  bool is_covered() const { return 2 * covered > points; }
  bool is_speck() const { return points < kMinPointsOfSurface || width() <= kMaxSpeckWidth; }

  /// The floor of a yard is small too, but it is open to the sky.
  bool is_surface() const { return !is_speck() && (!is_covered() || width() > kMaxClusterWidth); }
};

/// For each block, the first block of its connected component. As in DBSCAN, only blocks with
/// enough points join, so that scattered noise forms no chain up to the ground.
std::vector<int32_t> connected_components(const ops::Voxelisation& blocks) {
  const Tensor counts = blocks.rows.bincount();
  const auto is_core = [count = elements<int64_t>(counts)](int32_t block) {
    return block >= 0 && count[block] >= kMinPointsOfCore;
  };
  DisjointSets components(blocks.keys.size(0));
  const Tensor window = ops::window_rows(blocks.keys, blocks.keys, {});
  const auto neighbours = window.accessor<int32_t, 2>();
  for (int32_t block = 0; block < neighbours.size(0); ++block) {
    for (int64_t slot = 0; is_core(block) && slot < neighbours.size(1) / 2; ++slot) {
      if (is_core(neighbours[block][slot])) components.join(block, neighbours[block][slot]);
    }
  }
  std::vector<int32_t> roots(neighbours.size(0));
  for (int32_t block = 0; int32_t& root : roots) root = components.root_of(block++);
  return roots;
}

/// The component of each block.
std::vector<Component> components_of(const Tensor& xyz, std::span<const HeightRange> heights,
                                     const ops::Voxelisation& blocks) {
  const auto points = xyz.accessor<float, 2>();
  const auto block_of = elements<int64_t>(blocks.rows);
  const std::vector<int32_t> component_of = connected_components(blocks);
  std::vector<Component> components(component_of.size());
  for (int64_t i = 0; i < points.size(0); ++i) {
    Component& component = components[component_of[block_of[i]]];
    for (int axis = 0; axis < 3; ++axis)
      component.extent[axis].include({points[i][axis], points[i][axis]});
    ++component.points;
  }
  const HeightGrid columns(xyz, 1, heights);
  for (int64_t i = 0; i < points.size(0); ++i) {
    Component& component = components[component_of[block_of[i]]];
    if (columns.around_item(i).high > component.extent[2].high) ++component.covered;
  }
  for (size_t block = 0; block < components.size(); ++block)
    components[block] = components[component_of[block]];
  return components;
}

/// Marks the points and clusters that touch no surface, and lie below every surface nearby.
Tensor find_low_outliers(const Tensor& xyz) {
  const std::vector<HeightRange> heights = heights_of(xyz);
  const auto blocks = ops::voxelise(xyz / at::tensor({kBlockWidth, kBlockWidth, kBlockHeight}));
  const std::vector<Component> components = components_of(xyz, heights, blocks);
  std::vector<HeightRange> block_heights(components.size());
  for (size_t i = 0; const int64_t block : elements<int64_t>(blocks.rows))
    block_heights[block].include(heights[i++]);
  const auto lies_below = [&](size_t block, const HeightRange& others) {
    const float depth = components[block].is_covered() ? kMinDepth : kMinDepthInTheOpen;
    return !others.empty() && block_heights[block].low < others.low - depth;
  };
  const Tensor positions = ops::voxel_coordinates(blocks.keys).to(at::kFloat);

  std::vector<HeightRange> surfaces(block_heights.size());
  for (size_t block = 0; block < block_heights.size(); ++block) {
    if (components[block].is_surface()) surfaces[block] = block_heights[block];
  }
  // A cluster that is level with a surface farther off is ground that a roof or a tree cuts off.
  const HeightGrid far(positions, 4, surfaces);
  for (size_t block = 0; block < block_heights.size(); ++block) {
    if (!components[block].is_speck() && !lies_below(block, far.around_item(block)))
      surfaces[block] = block_heights[block];
  }
  // The nearest surfaces decide, as those far down a slope may be lower than the noise.
  const HeightGrid near(positions, 2, surfaces);
  const Tensor is_noise = at::empty({positions.size(0)}, at::kBool);
  for (size_t block = 0; bool& noise : elements<bool>(is_noise)) {
    noise = lies_below(block, (near.around_item(block).empty() ? far : near).around_item(block));
    ++block;
  }
  return gather_rows(is_noise, blocks.rows);
}

}  // namespace

Tensor find_low_noise(const Tensor& xyz) {
  // Points under solid ground go first, as dense noise would otherwise count as a surface.
  const Tensor is_noise = find_points_below_ground(xyz);
  const Tensor rest = (~is_noise).nonzero().flatten();
  return is_noise.index_copy(0, rest, find_low_outliers(gather_rows(xyz, rest)));
}

}  // namespace pointveil::transforms
