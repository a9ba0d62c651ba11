#include "pointveil/tasks/detection/indoor/keypoints.h"

#include "pointveil/ops/boxes.h"
#include "pointveil/ops/points.h"
#include "pointveil/ops/sampling.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

constexpr int64_t kVotes = 3;

/// Up to three boxes that contain each point, nearest centre first: int64 [M, 3]. Spare columns
/// repeat the first, which is -1 for a point in no box.
Tensor containing_boxes(const Tensor& xyz, const Tensor& boxes, double slack) {
  const Tensor grown = boxes_of(centres_of(boxes), sizes_of(boxes) + 2 * slack, yaws_of(boxes));
  const Tensor distances = ops::squared_distances(xyz, centres_of(boxes))
                               .masked_fill(~ops::points_in_boxes(xyz, grown).t(), INFINITY);
  const auto [nearest, rows] =
      at::constant_pad_nd(distances, {0, kVotes}, INFINITY).topk(kVotes, 1, /*largest=*/false);
  const Tensor containing = rows.masked_fill(nearest.isinf(), -1);
  return at::where(containing >= 0, containing, containing.slice(1, 0, 1));
}

/// The centre of the bounding box of each instance's points: [1 + boxes, 3]. Row 0 is the
/// background.
Tensor instance_centres(const Tensor& xyz, const Tensor& owners, int64_t boxes) {
  const auto extreme = [&](std::string_view which) {
    return at::zeros({boxes + 1, 3})
        .scatter_reduce(0, (owners + 1).unsqueeze(1).expand_as(xyz), xyz, which,
                        /*include_self=*/false);
  };
  return (extreme("amin") + extreme("amax")) / 2;
}

}  // namespace

Tensor Keypoints::prepare(Sample& sample, const transforms::PreprocessedFrame& scene,
                          const KeypointOptions& options) {
  const PointCloud& cloud = scene.cloud;
  const Tensor rows = ops::farthest_points(cloud.xyz.slice(0, 0, options.pool), options.count);
  const Tensor positions = gather_rows(scene.positions, rows);

  Tensor candidates;
  Tensor centres;  // row 0 stands for no box
  if (const auto instances = cloud.fields.find("owner"); instances != cloud.fields.end()) {
    candidates = gather_rows(instances->second, rows).unsqueeze(1).expand({-1, kVotes});
    centres = instance_centres(scene.positions, instances->second, cloud.boxes.size(0));
  } else {
    candidates = containing_boxes(positions, cloud.boxes, options.slack);
    centres = at::constant_pad_nd(centres_of(cloud.boxes), {0, 0, 1, 0});
  }
  sample.add("keypoints", positions);
  sample.add_indices("owners", candidates.select(1, 0).contiguous(), "boxes");
  sample.add("votes", gather_rows(centres, candidates + 1) - positions.unsqueeze(1));
  return gather_rows(cloud.xyz, rows);
}

Keypoints Keypoints::in(const Batch& batch) {
  return {batch.stacked("keypoints"), batch.stacked("owners"), batch.stacked("votes")};
}

Loss Keypoints::vote_loss(const Tensor& offsets, double weight) const {
  return mean_of(std::get<0>((offsets.unsqueeze(2) - votes).abs().sum(3).min(2)), owners >= 0,
                 weight);
}

Tensor gather_in_samples(const Tensor& values, const Tensor& rows) {
  const Tensor starts = at::arange(values.size(0), rows.options()).unsqueeze(1) * values.size(1);
  return gather_rows(values.flatten(0, 1), rows + starts);
}

Tensor farthest_in_samples(const Tensor& xyz, int64_t count) {
  std::vector<Tensor> rows;
  for (const Tensor& points : xyz.detach().unbind())
    rows.push_back(ops::farthest_points(points, count));
  return at::stack(rows);
}

}  // namespace pointveil
