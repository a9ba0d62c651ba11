#include "pointveil/tasks/pretrain/structure/structure_prediction.h"

#include <fmt/format.h>

#include "pointveil/tasks/losses.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/tasks/pretrain/msp/cube_mask.h"
#include "pointveil/tasks/pretrain/structure/superpoints.h"
#include "pointveil/tasks/top_hat.h"
#include "pointveil/transforms/low_noise.h"

namespace pointveil {
namespace {

struct Granularity {
  float scale, colour_weight;
};
/// Small superpoints that follow colour, as a picture does, and large ones that follow shape.
constexpr auto kGranularities = std::to_array<Granularity>({{1.5F, 1.5F}, {4.F, 0.1F}});

}  // namespace

void StructurePredictionOptions::declare(Settings& settings) {
  settings.read("cube", cube, 1, 1000, "The side of the cubes that are masked, in voxels.");
  settings.read("mask_ratio", mask_ratio, 0.01, 0.99,
                "The fraction of the occupied cubes that is masked.");
  settings.read("keypoints", keypoints, 1, 10'000'000,
                "The number of visible points of a crop at which the targets are predicted.");
  settings.read("width", width, 1, 4096, "The hidden width of the MLP that predicts the targets.");
  settings.read("heights", heights, 0, 100,
                "The loss weight of a point's heights above the surfaces that support it (top-hat "
                "transforms at four scales).");
  settings.read("superpoints", superpoints, 0, 100,
                "The loss weight of the size, extent and centroid of a point's superpoints.");
  settings.read("shape_context", shape_context, 0, 100,
                "The loss weight of the shape context: which bins around a point are occupied in "
                "the unmasked scene.");
  settings.read("radius", bins.radius, 0.1, 100, "The radius of the shape context, in voxels.");
  bins.softening = 2 * bins.radius;
  settings.require(heights + superpoints + shape_context > 0, "heights",
                   "be above 0 if task.superpoints and task.shape_context are 0");
}

StructurePrediction::StructurePrediction(const EncoderMaker& make_encoder,
                                         StructurePredictionOptions options,
                                         transforms::SceneInput input)
    : PretextTask(make_encoder()),
      options_(std::move(options)),
      input_(std::move(input)),
      decoder_(add<nn::NormedMlp>("decoder", encoder().query_width(), std::vector{options_.width})),
      heights_(add<nn::Linear>("heights", options_.width, kOrdinalHeights, nn::Init::kFanIn)),
      superpoints_(add<nn::Linear>("superpoints", options_.width,
                                   std::ssize(kGranularities) * kSuperpointDescriptors,
                                   nn::Init::kFanIn)),
      shape_context_(add<nn::Linear>("shape_context", options_.width, options_.bins.count(),
                                     nn::Init::kFanIn)) {}

void StructurePrediction::prepare(Sample& sample, Random& random) const {
  const PointCloud crop = input_.thinned(sample.cloud);
  add_masked_view(sample, crop, input_.with_all_points().augmented(crop, random), random);
}

void StructurePrediction::add_masked_view(Sample& sample, const PointCloud& crop,
                                          const PointCloud& view, Random& random) const {
  const Tensor is_hidden = mask_cubes(view.xyz, options_.cube, options_.mask_ratio, random);
  const Tensor visible = (~is_hidden).nonzero().flatten();
  sample.cloud = input_.add_features(view.select(visible));
  encoder().prepare(sample, random);
  sample.add("visible", sample.cloud.xyz);  // these two are for pictures
  sample.add("hidden", view.xyz.index({is_hidden}));

  const int64_t count = std::min(options_.keypoints, visible.size(0));
  const Tensor rows = gather_rows(visible, random.choose(count, visible.size(0)));
  const Tensor keypoints = gather_rows(view.xyz, rows);
  sample.add("keypoints", keypoints);
  sample.add("shape_context", ops::shape_context(keypoints, view.xyz, options_.bins));

  const Tensor undistorted = (crop.xyz - crop.xyz.amin(0)) / input_.voxel;
  sample.add("heights",
             ordinal_heights(undistorted, transforms::find_low_noise(undistorted), rows));
  const Tensor colour = input_.visible_attributes(crop.fields.at("attributes"), nullptr)
                            .slice(1, transforms::kRed, transforms::kIntensity);
  const SuperpointGraph graph(undistorted, colour);
  std::vector<Tensor> descriptors;
  for (const auto& [scale, colour_weight] : kGranularities)
    descriptors.push_back(
        describe_superpoints(view.xyz, graph.partition(scale, colour_weight), rows));
  sample.add("superpoints", at::cat(descriptors, 1));
}

Losses StructurePrediction::losses(const Batch& batch) {
  constexpr double kHuberWidth = 0.3;
  const Tensor hidden = decoder_(encoder().encode(batch).at(ops::Scenes::in(batch, "keypoints")));
  const Tensor superpoint_errors = at::smooth_l1_loss(
      superpoints_(hidden), batch.packed("superpoints"), at::Reduction::None, kHuberWidth);
  return {{"heights",
           mean_of(bce_with_logits(heights_(hidden), batch.packed("heights")), options_.heights)},
          {"superpoints", mean_of(superpoint_errors, options_.superpoints)},
          {"shape_context",
           mean_of(bce_with_logits(shape_context_(hidden), batch.packed("shape_context")),
                   options_.shape_context)}};
}

std::string StructurePrediction::why_trivial(const Batch& batch) const {
  return why_nothing_to_mask(at::cat({batch.packed("visible"), batch.packed("hidden")}),
                             options_.cube, input_.voxel);
}

std::vector<Picture> StructurePrediction::illustrate(const Batch& batch) {
  const auto visible = ops::Scenes::in(batch, "visible");
  const auto hidden = ops::Scenes::in(batch, "hidden");
  const Tensor features = encoder().encode(batch).at(visible);
  // The expected share of the thresholds that a point exceeds, above the widest opening.
  const Tensor height = heights_(decoder_(features)).slice(1, -kHeightThresholds).sigmoid().mean(1);
  const Tensor colours = at::stack({height, 1 - (2 * height - 1).abs(), 1 - height}, 1);
  return in_rows(batch.size(), [&](int64_t i) -> std::vector<Picture> {
    const Tensor xyz = visible.of(i);
    return {{{{"visible", xyz}, {"masked", hidden.of(i)}}, "Mask"},
            {{{"predicted height", xyz, visible.of(i, colours)}}, "Prediction"},
            feature_picture(xyz, visible.of(i, features))};
  });
}

std::vector<Picture> StructurePrediction::explain(const PointCloud& cloud, Random& random) {
  const PointCloud view = input_.for_inference(cloud);
  std::array samples{Sample(cloud)};
  add_masked_view(samples[0], cloud, view, random);
  return input_mask_prediction(view.xyz, illustrate(Batch(samples)));
}

}  // namespace pointveil
