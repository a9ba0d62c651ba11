#include "pointveil/tasks/pretrain/contrastive/scene_contexts.h"

#include "pointveil/tasks/losses.h"

namespace pointveil {

void SceneContextsOptions::declare(Settings& settings) {
  ContrastOptions::declare(settings);
  settings.read("partitions", partitions, 4, 8,
                "The number of partitions of the space around an anchor point: 4 (two shells, each "
                "above or below it) or 8 (two shells, each with four angular sectors).");
  settings.read(
      "near", near, 0, 1000,
      "The radius at which the inner shell begins, in voxels. Nearer points are never negatives.");
  settings.read("far", far, near, 10'000,
                "The radius at which the outer shell begins, in voxels. It is at least `near`.");
  settings.require(partitions == 4 || partitions == 8, "partitions", "be 4 or 8");
}

Tensor SceneContextsOptions::partition(const Tensor& xyz) const {
  const auto along = [&](int64_t axis) {
    return xyz.select(1, axis) - xyz.select(1, axis).unsqueeze(1);
  };
  const Tensor y = along(1);
  const Tensor z = along(2);
  const Tensor squared = along(0).square() + y.square() + z.square();
  // Signs alone tell which half of 2π atan2(y, x) is in, and which half of π atan2(y, z) is in.
  const Tensor sector =
      partitions == 4 ? z.lt(0).to(at::kLong) : 2 * y.lt(0).to(at::kLong) + (y * z).lt(0);
  return at::where(squared > near * near, 2 * sector + squared.gt(far * far), partitions);
}

Tensor SceneContexts::partitioned_loss(const Tensor& logits, const Tensor& xyz,
                                       const SceneContextsOptions& options) {
  // Logits count from the positive pair's. Features are unit vectors, so no exponential overflows.
  const Tensor odds = (logits - logits.diagonal().unsqueeze(1)).exp();
  const Tensor negatives = at::zeros({xyz.size(0), options.partitions + 1}, odds.options())
                               .scatter_add(1, options.partition(xyz), odds);
  return negatives.slice(1, 0, options.partitions).log1p().mean();
}

std::string SceneContexts::why_trivial(const Batch& batch) const {
  const Tensor partitions = contexts_.partition(paired_points(batch, "first").xyz);
  if (partitions.lt(contexts_.partitions).any().item<bool>()) return {};
  return fmt::format(
      "all points of a crop are within {} voxels of each other, so there are no negatives. Lower "
      "task.near or input.voxel, or raise input.points",
      contexts_.near);
}

Losses SceneContexts::losses(const Batch& batch) {
  const ops::Scenes anchors = paired_points(batch, "first");
  const Tensor sizes = anchors.offsets.diff();
  const auto by_scene = [&](const std::string& view) {
    return features(batch, view, paired_points(batch, view))
        .split_with_sizes({sizes.data_ptr<int64_t>(), static_cast<size_t>(batch.size())});
  };
  const std::vector<Tensor> first = by_scene("first");
  const std::vector<Tensor> second = by_scene("second");
  std::vector<Tensor> losses;
  for (int64_t i = 0; i < batch.size(); ++i) {
    losses.push_back(partitioned_loss(first[i].mm(second[i].t()) / contexts_.temperature,
                                      anchors.of(i), contexts_));
  }
  return {{"contrast", mean_of(at::stack(losses), 1)}};
}

}  // namespace pointveil
