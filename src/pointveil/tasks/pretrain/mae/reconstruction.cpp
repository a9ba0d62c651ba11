#include "pointveil/tasks/pretrain/mae/reconstruction.h"

#include "pointveil/core/error.h"
#include "pointveil/ops/assignment.h"
#include "pointveil/ops/chamfer.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/tasks/pretrain/mae/masking.h"
#include "pointveil/tasks/pretrain/mae/scale_pictures.h"

namespace pointveil {
namespace {

const PatchEncoder& as_patch_encoder(const Encoder& encoder) {
  const auto* patch_encoder = dynamic_cast<const PatchEncoder*>(&encoder);
  if (patch_encoder == nullptr) {
    throw UsageError(
        "reconstruction masks patches, and this encoder has none: set encoder.name to one that has "
        "the setting encoder.patches");
  }
  return *patch_encoder;
}

nn::TransformerStageOptions decoder_options(const PatchEncoder& encoder,
                                            const ReconstructionOptions& options) {
  const bool paper = encoder.layout().paper_init;
  return {.width = encoder.width(),
          .heads = encoder.layout().heads,
          .drop_path_rates = nn::drop_path_ramp(options.decoder_depth, options.drop_path),
          .block_init = paper ? nn::Init::kXavier : nn::Init::kNormal,
          .position_init = paper ? nn::Init::kFanIn : nn::Init::kWide,
          .style = encoder.layout().style};
}

Tensor squared_chamfer(const Tensor& a, const Tensor& b) { return ops::chamfer_distance({a}, {b}); }

using Distances = std::map<std::string, Tensor (*)(const Tensor&, const Tensor&)>;

/// The distances that each value of the setting "loss" adds up.
const std::map<std::string, Distances>& loss_terms() {
  static const std::map<std::string, Distances> terms{
      {"chamfer", {{"chamfer", squared_chamfer}}},
      {"chamfer-l1", {{"chamfer_l1", ops::chamfer_l1_distance}}},
      {"emd", {{"emd", ops::earth_movers_distance}}},
      {"chamfer+emd", {{"chamfer", squared_chamfer}, {"emd", ops::earth_movers_distance}}}};
  return terms;
}

}  // namespace

void ReconstructionOptions::declare(Settings& settings) {
  settings.read("mask_ratio", mask_ratio, 0.01, 0.99,
                "The fraction of the patches that is masked.");
  settings.read("mask", mask,
                "The masking strategy: `random` patches, or one `block` of neighbouring patches.");
  settings.read("loss", loss,
                "The reconstruction loss: `chamfer` (squared L2 Chamfer distance), `chamfer-l1`, "
                "`emd` (earth mover's distance) or `chamfer+emd`.");
  settings.read("decoder_depth", decoder_depth, 1, 24,
                "The number of transformer blocks in the decoder.");
  settings.read("drop_path", drop_path, 0, 0.9,
                "The stochastic depth (DropPath) rate of the decoder's last block. It rises "
                "linearly from 0 at the first.");
  settings.require(mask == "random" || mask == "block", "mask", "be random or block");
  settings.require(loss_terms().contains(loss), "loss",
                   "be chamfer, chamfer-l1, emd or chamfer+emd");
}

Reconstruction::Reconstruction(const std::shared_ptr<Encoder>& encoder,
                               ReconstructionOptions options)
    : PretextTask(encoder),
      options_(std::move(options)),
      patch_encoder_(as_patch_encoder(*encoder)),
      mask_token_(register_parameter("mask_token", at::zeros({encoder->width()}))),
      decoder_(add<nn::TransformerStage>("decoder", decoder_options(patch_encoder_, options_))),
      head_norm_(add<nn::LayerNorm>("head.0", encoder->width())),
      head_(add<nn::Linear>(
          "head.1", encoder->width(), 3 * patch_encoder_.layout().points,
          patch_encoder_.layout().paper_init ? nn::Init::kFanIn : nn::Init::kNormal)) {
  const int64_t patches = patch_encoder_.layout().patches;
  if (visible_count(patches, options_.mask_ratio) == patches) {
    throw UsageError("task.mask_ratio {} hides none of the {} patches: raise it",
                     options_.mask_ratio, patches);
  }
}

void Reconstruction::reset_parameters(Random& random) {
  mask_token_.normal_(0, 0.02, random.generator());
}

MaskedPatches Reconstruction::mask(Sample& sample, Random& random) const {
  MaskedPatches patches = mask_patches(patch_encoder_.patchify(sample.cloud.xyz), options_.mask,
                                       options_.mask_ratio, random);
  patch_encoder_.prepare_visible(sample, patches, options_.mask_ratio);
  sample.add("visible_centres", patches.visible.centres);
  sample.add("visible_patches", patches.visible.offsets);
  sample.add("hidden_centres", patches.hidden.centres);
  sample.add("hidden_patches", patches.hidden.offsets);
  return patches;
}

void Reconstruction::prepare(Sample& sample, Random& random) const { mask(sample, random); }

Tensor Reconstruction::predict(const Batch& batch) const {
  const Tensor visible = encoder().encode(batch).features.unflatten(0, {batch.size(), -1});
  const Tensor hidden_centres = batch.stacked("hidden_centres");

  const Tensor masks = mask_token_.expand({batch.size(), hidden_centres.size(1), -1});
  const Tensor decoded =
      decoder_(at::cat({visible, masks}, 1),
               at::cat({batch.stacked("visible_centres"), hidden_centres}, 1), visible.size(1));
  return head_(head_norm_(decoded)).flatten(0, 1).unflatten(1, {-1, 3});
}

Losses Reconstruction::losses(const Batch& batch) {
  const Tensor predicted = predict(batch);
  const Tensor target = batch.packed("hidden_patches") * patch_encoder_.layout().offset_scale;
  Losses all;
  for (const auto& [name, distance] : loss_terms().at(options_.loss)) {
    all[name] = {distance(predicted, target).sum(), static_cast<double>(predicted.size(0))};
  }
  return all;
}

std::string Reconstruction::why_trivial(const Batch& batch) const {
  if (batch.packed("hidden_patches").any().item<bool>()) return {};
  return "each hidden patch holds only its centre, which the decoder is given. Raise the first of "
         "encoder.neighbours, or the radius of an encoder that has one";
}

LossCounts Reconstruction::counts(const Batch& batch) {
  LossCounts all;
  for (const auto& term : loss_terms().at(options_.loss))
    all[term.first] = static_cast<double>(batch.packed("hidden_patches").size(0));
  return all;
}

std::vector<Picture> Reconstruction::illustrate(const Batch& batch) {
  const Tensor predicted =
      predict(batch).unflatten(0, {batch.size(), -1}) / patch_encoder_.layout().offset_scale;
  const Encoding encoding = encoder().encode(batch);
  const Tensor features = encoding.features.unflatten(0, {batch.size(), -1});
  return in_rows(batch.size(), [&](int64_t i) -> std::vector<Picture> {
    const Patches visible_patches{batch.stacked("visible_centres")[i],
                                  batch.stacked("visible_patches")[i]};
    const Tensor centres = batch.stacked("hidden_centres")[i];
    const Picture::Layer visible{"visible", visible_patches.points()};
    return {{{{"masked", Patches{centres, batch.stacked("hidden_patches")[i]}.points()}, visible},
             "Mask"},
            {{visible, {"predicted", Patches{centres, predicted[i]}.points()}}, "Prediction"},
            feature_picture(visible.xyz,
                            features[i].repeat_interleave(visible_patches.offsets.size(1), 0))};
  });
}

std::vector<Picture> Reconstruction::explain(const PointCloud& cloud, Random& random) {
  std::array samples{Sample(cloud)};
  const MaskedPatches patches = mask(samples[0], random);
  std::vector<Picture> pictures = input_mask_prediction(
      patch_encoder_.normalise_coordinates(cloud.xyz), illustrate(Batch(samples)));
  std::ranges::move(scale_pictures(patch_encoder_, patches, options_.mask_ratio, random),
                    std::back_inserter(pictures));
  return pictures;
}

}  // namespace pointveil
