#include "pointveil/encoders/scene_umae.h"

#include "pointveil/ops/sampling.h"

namespace pointveil {
namespace {

/// The centre of the bottom face of the scene's bounding box: [1, 3].
Tensor origin_of(const Tensor& xyz) {
  const auto [low, high] = xyz.aminmax(0, /*keepdim=*/true);
  return at::cat({((low + high) / 2).slice(1, 0, 2), low.slice(1, 2)}, 1);
}

}  // namespace

void SceneUmaeOptions::declare(Settings& settings) {
  scales.declare(settings);
  settings.read("feed_forward", scales.style.feed_forward, 1, 8192,
                "The hidden width of the feed-forward network of each block.");
  settings.read("dropout", scales.style.dropout, 0, 0.9,
                "The dropout rate in the transformer blocks.");
  settings.read("points", points, 1, 10'000'000,
                "The maximum number of points of a scene that patches are made from. They are a "
                "random subset.");
  settings.read("radius", radius, 0.1, 1000,
                "The radius of the ball query that groups a patch, in voxels.");
  settings.read(
      "reach", reach, 0.1, 10'000,
      "The length, in voxels, that coordinates are divided by before the position embedding.");
}

PointUmae::Embedding SceneUmae::set_abstraction(const SceneUmaeOptions& options) {
  std::vector<int64_t> widths = options.scales.embedding;
  widths.push_back(options.scales.widths[0]);
  const auto net = std::make_shared<nn::SetAbstraction>(3, widths);
  return {net, [net, to_radii = options.reach / options.radius](const Tensor& patches) {
            return (*net)(patches * to_radii);
          }};
}

SceneUmae::SceneUmae(const SceneUmaeOptions& options, int64_t /*inputs*/)
    : PointUmae(options.scales, set_abstraction(options)), options_(options) {}

PatchEncoder::Layout SceneUmae::layout() const {
  Layout scaled = PointUmae::layout();
  scaled.offset_scale = options_.reach / options_.radius;
  return scaled;
}

Tensor SceneUmae::normalise_coordinates(const Tensor& xyz) const {
  return (xyz - origin_of(xyz)) / options_.reach;
}

Patches SceneUmae::patchify(const Tensor& xyz) const {
  const Tensor used = xyz.slice(0, 0, options_.points);
  const Tensor centres = ops::farthest_points(used, layout().patches);
  const Tensor balls = ops::ball_query(ops::Scenes::one(gather_rows(used, centres)),
                                       ops::Scenes::one(used), options_.radius, layout().points);
  const Tensor normalised = normalise_coordinates(xyz);
  return {gather_rows(normalised, centres),
          gather_rows(normalised, balls) - gather_rows(normalised, centres).unsqueeze(1)};
}

void SceneUmae::prepare_visible(Sample& sample, const MaskedPatches& patches,
                                double mask_ratio) const {
  PointUmae::prepare_visible(sample, patches, mask_ratio);
  sample.add("token_voxels",
             patches.visible.centres * options_.reach + origin_of(sample.cloud.xyz));
}

Encoding SceneUmae::encode(const Batch& batch) const {
  Encoding encoding = PointUmae::encode(batch);
  encoding.positions = batch.packed("token_voxels");
  encoding.query = [tokens = encoding](const ops::Scenes& queries) {
    return QueryFeatures{tokens.at(queries), {}};
  };
  return encoding;
}

}  // namespace pointveil
