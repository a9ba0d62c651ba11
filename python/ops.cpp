// Registers the ops as torch.ops.pointveil. The differentiable ones already support autograd.

#include <torch/library.h>

#include "pointveil/ops/assignment.h"
#include "pointveil/ops/boxes.h"
#include "pointveil/ops/chamfer.h"
#include "pointveil/ops/neighbours.h"
#include "pointveil/ops/points.h"
#include "pointveil/ops/sampling.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/ops/voxels.h"

namespace pointveil::ops {
namespace {

Overlap overlap_of(bool from_above) { return from_above ? Overlap::kBev : Overlap::kVolume; }

Scenes one_scene(std::string_view op, std::string_view name, const Tensor& xyz) {
  check_cloud(op, name, xyz);
  return Scenes::one(xyz);
}

}  // namespace

TORCH_LIBRARY(pointveil, library) {
  library.def("farthest_points", farthest_points);
  library.def("nearest_neighbours", [](const Tensor& queries, const Tensor& xyz, int64_t k) {
    const auto [indices, squared_distances] = nearest_neighbours(queries, xyz, k);
    return std::tuple(indices, squared_distances);
  });
  library.def("ball_query",
              [](const Tensor& queries, const Tensor& xyz, double radius, int64_t count) {
                return ball_query(one_scene("ball_query", "queries", queries),
                                  one_scene("ball_query", "xyz", xyz), radius, count);
              });
  library.def("interpolate", [](const Tensor& features, const Tensor& xyz, const Tensor& queries) {
    if (features.dim() != 2 || features.size(0) != xyz.size(0))
      throw Error("interpolate: features must be [{}, C], but are {}", xyz.size(0),
                  features.sizes());
    return Interpolation::between(xyz, queries).apply(features);
  });
  library.def("voxelise", [](const Tensor& xyz) {
    check_cloud("voxelise", "xyz", xyz);
    const Voxelisation voxels = voxelise(xyz);
    return std::tuple(voxel_coordinates(voxels.keys), voxels.rows);
  });
  library.def("shape_context",
              [](const Tensor& queries, const Tensor& xyz, double radius, double softening) {
                return shape_context(queries, xyz, {radius, softening});
              });
  library.def("chamfer_distance",
              [](const Tensor& a, const Tensor& b) { return chamfer_distance({a}, {b}); });
  library.def("chamfer_l1_distance", chamfer_l1_distance);
  library.def("earth_movers_distance", earth_movers_distance);
  library.def("cheapest_assignment", cheapest_assignment);
  library.def("box_ious", [](const Tensor& a, const Tensor& b, bool from_above) {
    return box_ious(a, b, overlap_of(from_above));
  });
  library.def("paired_gious", paired_gious);
  library.def("suppress", [](const Tensor& boxes, const Tensor& scores, const Tensor& groups,
                             double max_iou, bool from_above) {
    return suppress(boxes, scores, groups, max_iou, overlap_of(from_above));
  });
  library.def("points_in_boxes", points_in_boxes);
}

}  // namespace pointveil::ops
