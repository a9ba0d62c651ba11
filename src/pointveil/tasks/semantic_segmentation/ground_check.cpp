#include "pointveil/tasks/semantic_segmentation/ground_check.h"

#include <vector>

#include "pointveil/core/disjoint_sets.h"
#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/height_grid.h"

namespace pointveil {
namespace {

// Lengths are in voxels.
constexpr float kGroundCellWidth = 2;
constexpr int64_t kMaxGapInCells = 12;  // ground may be this sparse under trees
constexpr float kMaxStep = 1.5F;
constexpr float kMaxSlope = 1;
constexpr float kRoofTolerance = 1;  // a parapet is higher, and counts as part of another building
constexpr int64_t kMaxCellsOfSpike = 50;
constexpr int64_t kMaxCellsOfPit = 3;

/// The predicted ground and buildings in one BEV cell.
struct SurfaceCell {
  transforms::HeightRange ground, building;
};

/// The next cell along x or y that has ground or a building.
struct Link {
  int32_t from, to;
  float distance;
};

/// The edges of a patch's cells, by what lies beyond them.
struct Boundary {
  int64_t cells = 0;
  int64_t inner = 0;       ///< The same patch.
  int64_t level_roof = 0;  ///< A building that is no higher.
  int64_t wall = 0;        ///< A higher building.
  int64_t drop = 0;        ///< Ground below a step.
  int64_t rise = 0;        ///< Ground above a step.

  GroundFault fault() const {
    const int64_t known = level_roof + wall + drop + rise;
    const int64_t all = 4 * cells - inner;  // with those beyond which nothing is known
    if (2 * (level_roof + drop) > known && level_roof > drop && 4 * level_roof > all)
      return GroundFault::kRoof;
    if (cells <= kMaxCellsOfSpike && 8 * (level_roof + drop) >= 7 * all) return GroundFault::kSpike;
    return cells <= kMaxCellsOfPit && rise == all ? GroundFault::kPit : GroundFault::kNone;
  }
};

std::vector<Link> links_between(const Tensor& keys) {
  const Tensor coordinates = ops::voxel_coordinates(keys).to(at::kLong);
  const auto cell = coordinates.accessor<int64_t, 2>();
  std::vector<Link> links;
  for (const int along : {0, 1}) {
    const int across = 1 - along;
    const Tensor order =
        (coordinates.select(1, across) * ops::kMaxVoxels + coordinates.select(1, along)).argsort();
    const auto rows = elements<int64_t>(order);
    for (size_t i = 1; i < rows.size(); ++i) {
      const auto from = static_cast<int32_t>(rows[i - 1]);
      const auto to = static_cast<int32_t>(rows[i]);
      const int64_t gap = cell[to][along] - cell[from][along];
      if (cell[to][across] == cell[from][across] && gap <= kMaxGapInCells)
        links.push_back({from, to, static_cast<float>(gap) * kGroundCellWidth});
    }
  }
  return links;
}

/// The fault of the patch that each cell belongs to.
std::vector<GroundFault> judge_patches(const std::vector<SurfaceCell>& cells,
                                       const std::vector<Link>& links) {
  const auto has_ground = [&](int32_t cell) { return !cells[cell].ground.empty(); };
  DisjointSets patches(cells.size());
  for (const auto& [from, to, distance] : links) {
    if (has_ground(from) && has_ground(to) &&
        std::abs(cells[to].ground.low - cells[from].ground.low) <= kMaxStep + kMaxSlope * distance)
      patches.join(from, to);
  }

  std::vector<Boundary> boundaries(cells.size());
  const auto count_edge = [&](int32_t cell, int32_t beyond) {
    if (!has_ground(cell)) return;
    Boundary& boundary = boundaries[patches.root_of(cell)];
    const float level = cells[cell].ground.low;
    if (!has_ground(beyond)) {
      ++(cells[beyond].building.high <= level + kRoofTolerance ? boundary.level_roof
                                                               : boundary.wall);
    } else if (patches.root_of(beyond) == patches.root_of(cell)) {
      ++boundary.inner;
    } else {
      ++(cells[beyond].ground.low < level ? boundary.drop : boundary.rise);
    }
  };
  for (const Link& link : links) {
    count_edge(link.from, link.to);
    count_edge(link.to, link.from);
  }
  for (int32_t cell = 0; cell < std::ssize(cells); ++cell)
    ++boundaries[patches.root_of(cell)].cells;

  std::vector<GroundFault> faults(cells.size());
  for (int32_t cell = 0; cell < std::ssize(cells); ++cell) {
    if (has_ground(cell)) faults[cell] = boundaries[patches.root_of(cell)].fault();
  }
  return faults;
}

}  // namespace

Tensor find_ground_faults(const Tensor& xyz, const Tensor& is_ground, const Tensor& is_building) {
  const Tensor faults = at::zeros({xyz.size(0)}, at::kByte);
  const Tensor on_surface = (is_ground | is_building).nonzero().flatten();
  if (on_surface.size(0) == 0) return faults;
  const auto grid = ops::voxelise(gather_rows(xyz, on_surface) *
                                  at::tensor({1 / kGroundCellWidth, 1 / kGroundCellWidth, 0.F}));
  const auto cell_of = elements<int64_t>(grid.rows);
  const auto ground = elements<bool>(is_ground);
  const auto points = xyz.accessor<float, 2>();

  std::vector<SurfaceCell> cells(grid.keys.size(0));
  for (size_t i = 0; const int64_t point : elements<int64_t>(on_surface)) {
    SurfaceCell& cell = cells[cell_of[i++]];
    (ground[point] ? cell.ground : cell.building).include({points[point][2], points[point][2]});
  }
  const std::vector<GroundFault> of_cell = judge_patches(cells, links_between(grid.keys));

  const auto of_point = elements<uint8_t>(faults);
  for (size_t i = 0; const int64_t point : elements<int64_t>(on_surface)) {
    const GroundFault fault = of_cell[cell_of[i++]];
    if (ground[point]) of_point[point] = static_cast<uint8_t>(fault);
  }
  return faults;
}

}  // namespace pointveil
