#include "pointveil/transforms/below_ground.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "pointveil/ops/voxels.h"

namespace pointveil::transforms {
namespace {

// Lengths are in voxels.
constexpr float kCellWidth = 4;
constexpr size_t kMinPointsOfLevel = 4;
constexpr size_t kMinPointsOfLayer = 12;
constexpr float kMaxLayerThickness =
    0.8F;  // from the 15th to the 35th percentile of a cell's heights
constexpr float kClearance = 2;
constexpr float kMaxGroundSlope = 0.7F;
constexpr int64_t kSearchRadiusInCells = 6;

/// The heights in one BEV cell.
struct Column {
  float lowest = 0;
  float level = 0;  ///< The height of its lowest layer: the 15th percentile.
  bool is_solid = false;

  static Column of(std::span<float> heights) {
    std::ranges::sort(heights);
    const auto quantile = [&](float fraction) {
      return heights[static_cast<size_t>(fraction * static_cast<float>(heights.size()))];
    };
    if (heights.size() < kMinPointsOfLevel) return {heights[0], INFINITY};
    return {heights[0], quantile(0.15F),
            heights.size() >= kMinPointsOfLayer &&
                quantile(0.35F) - quantile(0.15F) < kMaxLayerThickness};
  }
};

std::vector<Column> columns_of(const Tensor& xyz, const ops::Voxelisation& cells) {
  const auto cell_of = elements<int64_t>(cells.rows);
  std::vector<int64_t> ends(cells.keys.size(0) + 1);
  for (const int64_t cell : cell_of) ++ends[cell + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<float> heights(cell_of.size());
  const auto points = xyz.accessor<float, 2>();
  for (int64_t i = 0; const int64_t cell : cell_of) heights[ends[cell]++] = points[i++][2];

  std::vector<Column> columns(cells.keys.size(0));
  for (size_t cell = 0; cell < columns.size(); ++cell) {
    const int64_t start = cell == 0 ? 0 : ends[cell - 1];
    columns[cell] = Column::of({heights.begin() + start, heights.begin() + ends[cell]});
  }
  return columns;
}

/// The height below which a point of a solid `cell` is noise. It lies under the level of the cell,
/// of its neighbours, and of any nearby cell that is lower than a slope could explain.
float noise_threshold(size_t cell, std::span<const int64_t> keys,
                      const std::vector<Column>& columns) {
  const float level = columns[cell].level;
  float limit = level;
  for (int64_t x = -kSearchRadiusInCells; x <= kSearchRadiusInCells; ++x) {
    const int64_t middle = keys[cell] + ops::voxel_key(x, 0, 0);
    const int64_t key_radius = ops::voxel_key(0, kSearchRadiusInCells, 0);
    for (auto key = std::ranges::lower_bound(keys, middle - key_radius);
         key != keys.end() && *key <= middle + key_radius; ++key) {
      const int64_t y = (*key - middle) / ops::voxel_key(0, 1, 0);
      const double cells_away = std::hypot(x, y);
      const float other = columns[key - keys.begin()].level;
      if (cells_away < 2 || level - other > kMaxGroundSlope * kCellWidth * cells_away)
        limit = std::min(limit, other);
    }
  }
  return limit - kClearance;
}

}  // namespace

Tensor find_points_below_ground(const Tensor& xyz) {
  const auto cells = ops::voxelise(xyz * at::tensor({1 / kCellWidth, 1 / kCellWidth, 0.F}));
  const std::vector<Column> columns = columns_of(xyz, cells);
  const Tensor limits = at::full({cells.keys.size(0)}, -INFINITY, at::kFloat);
  for (size_t cell = 0; const auto& [lowest, level, is_solid] : columns) {
    if (is_solid && lowest < level - kClearance)
      elements<float>(limits)[cell] = noise_threshold(cell, elements<int64_t>(cells.keys), columns);
    ++cell;
  }
  return xyz.select(1, 2) < gather_rows(limits, cells.rows);
}

}  // namespace pointveil::transforms
