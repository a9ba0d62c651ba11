#include "pointveil/ops/gpu/kernels.h"

#include "pointveil/ops/gpu/device.h"
#include "pointveil/ops/gpu/programs.h"

namespace pointveil::ops::gpu {

Tensor farthest_points(const Tensor& xyz, int64_t count) {
  const Tensor nearest = at::full({xyz.size(0)}, INFINITY, xyz.options());
  Tensor picks = at::zeros({count}, xyz.options().dtype(at::kLong));
  as_one_team(xyz.device(), FarthestSampling{xyz.data_ptr<float>(), xyz.size(0), count,
                                             nearest.data_ptr<float>(), picks.data_ptr<int64_t>()});
  return picks;
}

Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k) {
  const Tensor distances = at::empty({queries.size(0), k}, xyz.options());
  const Tensor rows = at::empty_like(distances, at::kLong);
  for_each_thread(xyz.device(), queries.size(0),
                  NearestSearch{queries.data_ptr<float>(), xyz.data_ptr<float>(), xyz.size(0), k,
                                rows.data_ptr<int64_t>(), distances.data_ptr<float>()});
  return {rows, distances};
}

Tensor ball_query(const Tensor& queries, const Tensor& xyz, float squared_radius, int64_t count) {
  Tensor rows = at::empty({queries.size(0), count}, xyz.options().dtype(at::kLong));
  for_each_thread(xyz.device(), queries.size(0),
                  BallSearch{queries.data_ptr<float>(), xyz.data_ptr<float>(), xyz.size(0), count,
                             squared_radius, rows.data_ptr<int64_t>()});
  return rows;
}

}  // namespace pointveil::ops::gpu
