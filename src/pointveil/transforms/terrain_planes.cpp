#include "pointveil/transforms/terrain_planes.h"

#include <ATen/Parallel.h>

#include <array>
#include <cmath>
#include <vector>

#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/plane.h"

namespace pointveil::transforms {
namespace {

/// Fits a plane to the lower of 1 to 9 `points`.
Plane fit_lower_plane(std::span<const Point3> points) {
  constexpr int kReweightings = 4;
  constexpr float kMinTolerance = 0.2F;  // in voxels: about the roughness of bare ground
  std::array<float, 9> weights{};
  weights.fill(1);
  Plane plane = fit_plane(points, weights);
  for (int round = 0; round < kReweightings && plane.rms_residual > kMinTolerance / 4; ++round) {
    const float tolerance = std::max(kMinTolerance, plane.rms_residual / 2);
    for (size_t i = 0; i < points.size(); ++i) {
      const float excess = std::max(0.F, plane.height_of(points[i])) / tolerance;
      weights[i] = 1 / ((1 + excess * excess) * (1 + excess * excess));
    }
    plane = fit_plane(points, weights);
  }
  return plane;
}

std::vector<Plane> planes_of(const ops::Voxelisation& cells, std::span<const Point3> points,
                             std::span<const bool> is_noise) {
  // Ties are broken by position, so that the order of the points does not matter.
  const auto by_height = [](const Point3& point) { return std::tie(point[2], point[0], point[1]); };
  std::vector<Point3> lowest(cells.keys.size(0), {0, 0, INFINITY});
  for (size_t i = 0; const int64_t cell : elements<int64_t>(cells.rows)) {
    if (!is_noise[i] && by_height(points[i]) < by_height(lowest[cell])) lowest[cell] = points[i];
    ++i;
  }

  const Tensor window = ops::window_rows(cells.keys, cells.keys, {});
  const auto neighbours = window.accessor<int32_t, 2>();
  std::vector<Plane> planes(lowest.size());
  at::parallel_for(0, std::ssize(planes), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t cell = begin; cell < end; ++cell) {
      std::array<Point3, 9> around{};
      size_t count = 0;
      for (int64_t slot = 1; slot < neighbours.size(1); slot += 3) {  // the slots at z = 0
        const int32_t other = neighbours[cell][slot];
        if (other >= 0 && std::isfinite(lowest[other][2])) around[count++] = lowest[other];
      }
      if (count > 0) planes[cell] = fit_lower_plane({around.data(), count});
    }
  });
  return planes;
}

}  // namespace

Tensor terrain_planes(const Tensor& xyz, const Tensor& is_noise) {
  const Tensor packed = xyz.contiguous();
  const auto points = points_in(packed);
  const Tensor values = at::empty({xyz.size(0), kTerrainPlaneFeatures}, at::kFloat);
  auto rows = values.accessor<float, 2>();
  for (int64_t scale = 0; const float side : {2.F, 4.F, 8.F}) {
    const auto cells = ops::voxelise(xyz * at::tensor({1 / side, 1 / side, 0.F}));
    const std::vector<Plane> planes = planes_of(cells, points, elements<bool>(is_noise));
    for (int64_t i = 0; const int64_t cell : elements<int64_t>(cells.rows)) {
      const Plane& plane = planes[cell];
      rows[i][2 * scale] = plane.height_of(points[i]);
      rows[i][2 * scale + 1] = plane.rms_residual;
      if (scale == 1)
        rows[i][6] = std::sqrt(plane.slope_x * plane.slope_x + plane.slope_y * plane.slope_y);
      ++i;
    }
    ++scale;
  }
  return values.nan_to_num_(0, 0, 0);  // where all the surrounding points are noise
}

}  // namespace pointveil::transforms
