#include "pointveil/encoders/patches.h"

#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/sampling.h"

namespace pointveil {

Patches Patches::sample_and_group(const Tensor& xyz, int64_t count, int64_t k) {
  const Tensor centres = gather_rows(xyz, ops::farthest_points(xyz, count));
  const Tensor points = gather_rows(xyz, ops::nearest_neighbours(centres, xyz, k).rows);
  return {centres, points - centres.unsqueeze(1)};
}

Patches Patches::select(const Tensor& rows) const {
  return {centres.index_select(0, rows), offsets.index_select(0, rows)};
}

}  // namespace pointveil
