#include "pointveil/tasks/shape_prediction/cube_mask.h"

#include "pointveil/ops/voxels.h"

namespace pointveil {

Tensor mask_cubes(const Tensor& xyz, double side, double ratio, Random& random) {
  const ops::Voxelisation cubes = ops::voxelise(xyz / side);
  const int64_t count = cubes.keys.size(0);
  const int64_t wanted = std::llround(ratio * static_cast<double>(count));
  const int64_t hidden = std::min(std::max<int64_t>(wanted, 1), count - 1);
  return gather_rows(random.permutation(count) < hidden, cubes.rows);
}

}  // namespace pointveil
