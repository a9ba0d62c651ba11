#include "pointveil/transforms/paste.h"

#include "pointveil/ops/boxes.h"

namespace pointveil::transforms {
namespace {

/// The height that a tenth of the points within a diagonal of the box's centre lie below.
std::optional<float> ground_around(const Box& box, std::span<const float> xyz) {
  constexpr size_t kMin = 5;
  const auto x = static_cast<float>(box.centre[0]);
  const auto y = static_cast<float>(box.centre[1]);
  const auto reach = static_cast<float>(std::hypot(box.size[0], box.size[1], box.size[2]));
  std::vector<float> heights;
  for (size_t i = 0; i < xyz.size(); i += 3) {
    if (std::max(std::abs(xyz[i] - x), std::abs(xyz[i + 1] - y)) < reach)
      heights.push_back(xyz[i + 2]);
  }
  if (heights.size() < kMin) return std::nullopt;
  const auto tenth = heights.begin() + std::ssize(heights) / 10;
  std::ranges::nth_element(heights, tenth);
  return *tenth;
}

template <typename Part>
Tensor joined(const std::vector<PointCloud>& clouds, const Part& part) {
  std::vector<Tensor> all;
  all.reserve(clouds.size());
  for (const PointCloud& cloud : clouds) all.push_back(std::invoke(part, cloud));
  return at::cat(all);
}

}  // namespace

PointCloud paste(PointCloud scene, std::vector<PointCloud> objects, bool onto_ground) {
  if (objects.empty()) return scene;
  const Tensor offered = joined(objects, &PointCloud::boxes);
  const Tensor meetings =
      ops::box_ious(offered, at::cat({offered, scene.boxes}), ops::Overlap::kGround).gt(0).sum(1);

  std::vector<PointCloud> taken;
  for (size_t i = 0; const Box& box : as_boxes(offered)) {
    PointCloud& object = objects[i];
    if (elements<int64_t>(meetings)[i++] > 1) continue;  // each meets itself
    if (onto_ground) {
      const std::optional<float> ground = ground_around(box, elements<float>(scene.xyz));
      if (!ground) continue;
      const Tensor lift =
          at::tensor({0.F, 0.F, *ground - static_cast<float>(box.centre[2] - box.size[2] / 2)});
      object.xyz = object.xyz + lift;
      object.boxes = object.boxes + at::constant_pad_nd(lift, {0, 4});
    }
    taken.push_back(std::move(object));
  }
  if (taken.empty()) return scene;

  const Tensor covered = ops::points_in_boxes(scene.xyz, joined(taken, &PointCloud::boxes)).any(0);
  taken.insert(taken.begin(), scene.select((~covered).nonzero().flatten()));
  if (scene.fields.contains("owner")) {
    for (int64_t i = 1; i < std::ssize(taken); ++i)
      taken[i].fields["owner"] =
          at::full({taken[i].size()}, scene.boxes.size(0) + i - 1, at::kLong);
  }
  for (auto& [name, values] : scene.fields)
    values = joined(taken, [&](const PointCloud& cloud) { return cloud.fields.at(name); });
  return {scene.origin, joined(taken, &PointCloud::xyz), scene.fields,
          joined(taken, &PointCloud::boxes), joined(taken, &PointCloud::box_classes)};
}

}  // namespace pointveil::transforms
