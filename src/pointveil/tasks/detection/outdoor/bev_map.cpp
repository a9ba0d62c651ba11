#include "pointveil/tasks/detection/outdoor/bev_map.h"

#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/voxels.h"

namespace pointveil {
namespace {

/// The kernel map of a 3D window, reduced to its offsets in the plane z = 0.
Tensor plane_rows(const Tensor& inputs, const Tensor& outputs, const ops::Window& window) {
  return ops::window_rows(inputs, outputs, window)
      .slice(1, window.padding, window.volume(), window.size)
      .contiguous();
}

/// The keys from (0, 0) up to (across, along).
Tensor rectangle(int64_t across, int64_t along) {
  return (at::arange(across).unsqueeze(1) * ops::voxel_key(1, 0, 0) +
          at::arange(along) * ops::voxel_key(0, 1, 0))
      .flatten();
}

Tensor dilated(const Tensor& keys, int64_t border) {
  const Tensor steps =
      rectangle(2 * border + 1, 2 * border + 1) - ops::voxel_key(border, border, 0);
  return std::get<0>(at::_unique((keys.unsqueeze(1) + steps).flatten()));
}

/// Estimates the ground height at each of `keys`: the lower quartile of the lowest points of the
/// nearest occupied cells. Most of those cells see the ground, even beside a lorry.
Tensor ground_under(const Tensor& keys, const ops::Voxelisation& occupied, const Tensor& heights) {
  constexpr int64_t kCells = 24;
  const Tensor lowest =
      at::zeros({occupied.keys.size(0)})
          .scatter_reduce(0, occupied.rows, heights, "amin", /*include_self=*/false);
  const Tensor nearest =
      ops::nearest_neighbours(ops::voxel_coordinates(keys).to(at::kFloat),
                              ops::voxel_coordinates(occupied.keys).to(at::kFloat), kCells)
          .rows;
  return std::get<0>(gather_rows(lowest, nearest).kthvalue(kCells / 4, 1));
}

}  // namespace

BevMap BevMap::of(const transforms::PreprocessedFrame& scene, const transforms::FrameInput& input,
                  int64_t cell, int64_t border) {
  const auto side = static_cast<double>(cell);
  BevMap map{.cell = side / input.span};
  Tensor ground;
  if (input.range.empty()) {
    const auto occupied =
        ops::voxelise(scene.cloud.xyz * at::tensor({1 / side, 1 / side, 0.}).to(at::kFloat));
    map.keys = dilated(occupied.keys, border);
    ground = ground_under(map.keys, occupied, scene.positions.select(1, 2));
  } else {
    const auto cells = [&](size_t axis) {
      const double extent = input.range[axis + 3] - input.range[axis];
      return static_cast<int64_t>(std::ceil(extent / (side * input.voxel) - 1e-6));
    };
    map.keys = rectangle(cells(0), cells(1));
    ground = at::zeros({map.size()});
  }
  map.corners = scene.in_units(ops::voxel_coordinates(map.keys).to(at::kFloat) * side);
  map.corners.select(1, 2).copy_(ground);
  return map;
}

Tensor BevMap::centres(double height) const {
  return corners + at::tensor({cell / 2, cell / 2, height}).to(at::kFloat);
}

void BevMap::add_to(Sample& sample) const {
  const Tensor coarse_keys = ops::strided_voxels(keys, ops::kDownsampleBy2);
  sample.add("cells", corners);
  sample.add_indices("cells_fine", plane_rows(keys, keys, {}), "cells");
  sample.add_indices("cells_coarse", plane_rows(coarse_keys, coarse_keys, {}), "cells_coarse");
  sample.add_indices("cells_down", plane_rows(keys, coarse_keys, {.stride = 2}), "cells");
  sample.add_indices("cells_within", plane_rows(keys, coarse_keys, ops::kDownsampleBy2), "cells");
}

BevBatch::BevBatch(const Batch& batch)
    : fine(batch.packed("cells_fine"), batch.packed("cells").size(0)),
      coarse(batch.packed("cells_coarse"), batch.packed("cells_coarse").size(0)),
      down(batch.packed("cells_down"), fine.inputs()),
      up(nn::KernelMap(batch.packed("cells_within"), fine.inputs()).transposed()) {}

}  // namespace pointveil
