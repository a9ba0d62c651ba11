#include "pointveil/tasks/semantic_segmentation/terrain_rules.h"

#include <ATen/Parallel.h>

#include "pointveil/core/asprs.h"
#include "pointveil/core/error.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/voxels.h"
#include "pointveil/tasks/semantic_segmentation/ground_check.h"
#include "pointveil/transforms/plane.h"

namespace pointveil {
namespace {

int64_t column_of(int64_t code, std::span<const int64_t> classes) {
  const auto found = std::ranges::find(classes, code);
  if (found == classes.end()) throw Error("the model's rules for terrain need the class {}", code);
  return found - classes.begin();
}

/// The height [N] of each of `xyz` above a plane through the nearest BEV cells of `ground` [G, 3].
Tensor heights_above(const Tensor& ground, const Tensor& xyz) {
  constexpr float kCellWidth = 2;  // in voxels
  constexpr int64_t kNearestCells = 6;
  const Tensor flatten = at::tensor({1.F, 1.F, 0.F});
  const Tensor centroids = ops::voxelise(ground * flatten / kCellWidth).mean(ground);
  const auto cells = ops::voxelise(xyz * flatten / kCellWidth);
  const Tensor centres = (ops::voxel_coordinates(cells.keys).to(at::kFloat) + 0.5) * kCellWidth;
  const auto nearest =
      ops::nearest_neighbours(centres * flatten, centroids * flatten, kNearestCells);
  const Tensor supports = gather_rows(centroids, nearest.rows.flatten());
  const Tensor closeness = (nearest.squared_distances + kCellWidth * kCellWidth).reciprocal();
  const Tensor weights = closeness / closeness.amax(1, /*keepdim=*/true);

  std::vector<transforms::Plane> planes(centres.size(0));
  at::parallel_for(0, std::ssize(planes), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t cell = begin; cell < end; ++cell) {
      const int64_t first = cell * kNearestCells;
      planes[cell] =
          transforms::fit_plane(transforms::points_in(supports).subspan(first, kNearestCells),
                                elements<float>(weights).subspan(first, kNearestCells));
    }
  });
  const Tensor heights = at::empty({xyz.size(0)}, at::kFloat);
  const auto points = transforms::points_in(xyz);
  const auto cell_of = elements<int64_t>(cells.rows);
  for (size_t i = 0; float& height : elements<float>(heights)) {
    height = planes[cell_of[i]].height_of(points[i]);
    ++i;
  }
  return heights;
}

}  // namespace

void correct_ground(const Tensor& xyz, std::span<const int64_t> classes,
                    const Tensor& probabilities) {
  constexpr float kTrustInCheck = 0.8F;  // below 1, so that a corrected point has a low confidence
  const int64_t ground = column_of(asprs::kGround, classes);
  const int64_t building = column_of(asprs::kBuilding, classes);
  const int64_t noise = std::ranges::find(classes, asprs::kLowNoise) - classes.begin();
  const Tensor predicted = probabilities.argmax(1);
  const Tensor faults = find_ground_faults(xyz, predicted == ground, predicted == building);

  auto rows = probabilities.accessor<float, 2>();
  const auto likeliest_above_ground = [&](int64_t point) {
    int64_t best = building;
    for (int64_t column = 0; column < rows.size(1); ++column) {
      if (column != ground && column != noise && rows[point][column] > rows[point][best])
        best = column;
    }
    return best;
  };
  const Tensor faulty = faults.nonzero();
  for (const int64_t point : elements<int64_t>(faulty)) {
    const auto fault = static_cast<GroundFault>(elements<uint8_t>(faults)[point]);
    const int64_t target = fault == GroundFault::kRoof  ? building
                           : fault == GroundFault::kPit ? noise
                                                        : likeliest_above_ground(point);
    if (target == rows.size(1)) continue;  // the model has no class of noise
    rows[point][target] += kTrustInCheck * rows[point][ground];
    rows[point][ground] *= 1 - kTrustInCheck;
  }
}

void split_vegetation(const Tensor& xyz, std::span<const int64_t> classes,
                      std::array<double, 3> limits, const Tensor& probabilities) {
  const auto column_of_layer = [&](int64_t code) {
    return column_of(std::ranges::count(classes, code) > 0 ? code : asprs::kHighVegetation,
                     classes);
  };
  const std::array columns{column_of_layer(asprs::kLowVegetation),
                           column_of_layer(asprs::kMediumVegetation),
                           column_of_layer(asprs::kHighVegetation)};
  const Tensor is_vegetation =
      at::zeros({std::ssize(classes)}).index_fill_(0, at::tensor(at::IntArrayRef(columns)), 1);
  const Tensor of_vegetation = (probabilities * is_vegetation).sum(1);
  const int64_t ground_column = column_of(asprs::kGround, classes);
  const Tensor ground = xyz.index({probabilities.select(1, ground_column) > 0.5});
  // Below this probability, vegetation is not the likeliest class however it is split.
  const Tensor candidates = (of_vegetation * std::ssize(classes) >= 1).nonzero().flatten();
  if (ground.size(0) == 0 || candidates.size(0) == 0) return;

  const Tensor heights = heights_above(ground, gather_rows(xyz, candidates));
  const auto totals = elements<float>(of_vegetation);
  auto rows = probabilities.accessor<float, 2>();
  for (size_t i = 0; const float height : elements<float>(heights)) {
    const int64_t point = elements<int64_t>(candidates)[i++];
    const auto layer =
        std::upper_bound(limits.begin() + 1, limits.end(), height) - limits.begin() - 1;
    for (const int64_t column : columns) rows[point][column] = 0;
    rows[point][std::abs(height) < limits[0] ? ground_column : columns[layer]] += totals[point];
  }
}

}  // namespace pointveil
