#include "pointveil/tasks/reconstruction/reconstruction.h"

#include "pointveil/core/error.h"
#include "pointveil/ops/chamfer.h"
#include "pointveil/tasks/reconstruction/masking.h"

namespace pointveil {
namespace {

const PointUmae& as_umae(const Encoder& encoder) {
  const auto* umae = dynamic_cast<const PointUmae*>(&encoder);
  if (umae == nullptr) throw UsageError("the reconstruction task needs a point-umae encoder");
  return *umae;
}

nn::StageOptions decoder_options(const PointUmae& umae, const ReconstructionOptions& options) {
  const bool paper = umae.options().paper_init;
  return {.width = umae.width(),
          .heads = umae.options().heads,
          .drop_rates = nn::drop_path_ramp(options.decoder_depth, options.drop_path),
          .block_init = paper ? nn::Init::kXavier : nn::Init::kNormal,
          .position_init = paper ? nn::Init::kFanIn : nn::Init::kWide};
}

}  // namespace

void ReconstructionOptions::declare(Settings& settings) {
  settings.read("mask_ratio", mask_ratio, 0.01, 0.99);
  settings.read("decoder_depth", decoder_depth, 1, 24);
  settings.read("drop_path", drop_path, 0, 0.9);
}

Reconstruction::Reconstruction(const std::shared_ptr<Encoder>& encoder,
                               const ReconstructionOptions& options)
    : Task(encoder),
      options_(options),
      umae_(as_umae(*encoder)),
      mask_token_(register_parameter("mask_token", at::zeros({umae_.width()}))),
      decoder_(add<nn::Stage>("decoder", decoder_options(umae_, options))),
      head_norm_(add<nn::LayerNorm>("head.0", umae_.width())),
      head_(add<nn::Linear>("head.1", umae_.width(), 3 * umae_.options().neighbours[0],
                            umae_.options().paper_init ? nn::Init::kFanIn : nn::Init::kNormal)) {
  const int64_t patches = umae_.options().patches[0];
  if (visible_count(patches, options.mask_ratio) == patches) {
    throw UsageError("task.mask_ratio {} hides none of the {} patches: raise it",
                     options.mask_ratio, patches);
  }
}

void Reconstruction::draw(Random& random) { mask_token_.normal_(0, 0.02, random.generator()); }

void Reconstruction::prepare(Sample& sample, Random& random) const {
  const auto [visible, hidden] =
      mask_patches(umae_.patchify(sample.cloud.xyz), options_.mask_ratio, random);
  umae_.prepare_visible(sample, visible, options_.mask_ratio);
  sample.add("hidden_centres", hidden.centres);
  sample.add("hidden_patches", hidden.offsets);
}

Tensor Reconstruction::predict(const Batch& batch) const {
  const Encoding encoding = umae_.encode(batch);
  const Tensor visible = encoding.features.unflatten(0, {batch.size(), -1});
  const Tensor visible_centres = encoding.positions.unflatten(0, {batch.size(), -1});
  const Tensor hidden_centres = batch.stacked("hidden_centres");

  const Tensor masks = mask_token_.expand({batch.size(), hidden_centres.size(1), -1});
  const Tensor decoded = decoder_(at::cat({visible, masks}, 1),
                                  at::cat({visible_centres, hidden_centres}, 1), visible.size(1));
  return head_(head_norm_(decoded)).flatten(0, 1).unflatten(1, {-1, 3});
}

Losses Reconstruction::losses(const Batch& batch) {
  const Tensor distances =
      ops::chamfer_distance({predict(batch)}, {batch.packed("hidden_patches")});
  return {{"chamfer", {distances.sum(), static_cast<double>(distances.size(0))}}};
}

LossCounts Reconstruction::counts(const Batch& batch) {
  return {{"chamfer", static_cast<double>(batch.packed("hidden_patches").size(0))}};
}

std::vector<Picture> Reconstruction::illustrate(const Batch& batch) {
  const auto placed = [&](const Tensor& offsets, const std::string& centres) {
    return (offsets + batch.packed(centres).unsqueeze(1)).view({batch.size(), -1, 3});
  };
  const Tensor visible = placed(batch.packed("patches"), "centres0");
  const Tensor hidden = placed(batch.packed("hidden_patches"), "hidden_centres");
  const Tensor predicted = placed(predict(batch), "hidden_centres");
  std::vector<Picture> pictures;
  pictures.reserve(batch.size());
  for (int64_t i = 0; i < batch.size(); ++i) {
    pictures.push_back(
        {{{"visible", visible[i]}, {"predicted", predicted[i]}, {"hidden", hidden[i]}}});
  }
  return pictures;
}

}  // namespace pointveil
