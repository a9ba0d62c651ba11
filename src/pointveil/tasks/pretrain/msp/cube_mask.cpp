#include "pointveil/tasks/pretrain/msp/cube_mask.h"

#include <fmt/format.h>

#include "pointveil/ops/voxels.h"

namespace pointveil {

Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random) {
  const ops::Voxelisation cubes = ops::voxelise(xyz / side);
  const int64_t count = cubes.keys.size(0);
  const int64_t wanted = std::llround(ratio * static_cast<double>(count));
  const int64_t hidden = std::min(std::max<int64_t>(wanted, 1), count - 1);
  return gather_rows(random.permutation(count) < hidden, cubes.rows);
}

std::string why_nothing_to_mask(const Tensor& xyz, double side, double voxel) {
  // A crop that is smaller than a cube may still lie across a face, but only by chance.
  if ((xyz.amax(0) - xyz.amin(0)).max().item<double>() >= side) return {};
  return fmt::format(
      "a crop fits in one cube of the mask, {} voxels of {} m wide, so there are no cubes to "
      "choose from. Lower task.cube or input.voxel, or raise input.points or input.window",
      side, voxel);
}

Tensor cube_edges(const Tensor& xyz, double side) {
  const Tensor along_x =
      at::tensor({0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 1, 1})
          .view({8, 3});
  const Tensor ends = at::cat({along_x, along_x.roll(1, 1), along_x.roll(2, 1)});
  const Tensor corners = ops::voxel_coordinates(ops::voxelise(xyz / side).keys);
  return (corners.unsqueeze(1) + ends).flatten(0, 1).to(at::kFloat) * side;
}

}  // namespace pointveil
