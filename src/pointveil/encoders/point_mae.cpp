#include "pointveil/encoders/point_mae.h"

#include <fmt/format.h>

#include "pointveil/nn/recompute.h"

namespace pointveil {

void PointMaeOptions::declare(Settings& settings) {
  settings.read(
      "patches", patches, 1, 4096,
      "The number of patches (tokens), whose centres are chosen by farthest point sampling (FPS).");
  settings.read("neighbours", neighbours, 1, 1024,
                "The number of points in a patch: the k of the kNN grouping.");
  settings.read("width", width, 1, 4096,
                "The embedding dimension of a token. It must be a multiple of `heads`.");
  settings.read("embedding", embedding, 1, 4096,
                "The three hidden widths of the Mini-PointNet that embeds a patch.");
  settings.read("heads", heads, 1, 64, "The number of attention heads.");
  settings.read("depth", depth, 1, 48, "The number of transformer blocks.");
  settings.read("drop_path", drop_path, 0, 0.9,
                "The stochastic depth (DropPath) rate of the last block. It rises linearly from 0 "
                "at the first.");
  settings.read("paper_init", paper_init,
                "Whether to initialise as the paper does, with position embeddings about a "
                "thousandth the size of the patch features. Otherwise they start at a similar "
                "size, which suits a short schedule.");
  settings.require(embedding.size() == 3, "embedding", "have 3 values");
  settings.require(width % heads == 0, "width",
                   fmt::format("be a multiple of the {} heads", heads));
}

PointMae::PointMae(PointMaeOptions options)
    : options_(std::move(options)),
      embed_(
          add<nn::MiniPointNet>("embed", std::span(options_.embedding).first<3>(), options_.width)),
      stage_(add<nn::TransformerStage>(
          "stage",
          nn::TransformerStageOptions{
              .width = options_.width,
              .heads = options_.heads,
              .drop_path_rates = nn::drop_path_ramp(options_.depth, options_.drop_path),
              .position_init = options_.paper_init ? nn::Init::kNormal : nn::Init::kWide})),
      norm_(add<nn::LayerNorm>("norm", options_.width)) {}

void PointMae::prepare_visible(Sample& sample, const MaskedPatches& patches,
                               double /*mask_ratio*/) const {
  // As published, hidden patches are embedded too, and so enter the batch norms' statistics.
  sample.add("all_patches", at::cat({patches.visible.offsets, patches.hidden.offsets}));
  sample.add("centres", patches.visible.centres);
}

Tensor PointMae::embedded(const Batch& batch) const {
  return nn::recomputable(batch.packed("all_patches"), std::cref(embed_))
      .unflatten(0, {batch.size(), -1})
      .slice(1, 0, batch.stacked("centres").size(1));
}

Encoding PointMae::encode(const Batch& batch) const {
  const std::vector<Tensor> blocks =
      stage_.block_outputs(embedded(batch), stage_.position_embedding(batch.stacked("centres")));
  const auto after_thirds = [this, blocks](size_t thirds) {
    return norm_(blocks[(blocks.size() * thirds - 1) / 3]).flatten(0, 1);
  };
  return {.features = after_thirds(3),
          .positions = batch.packed("centres"),
          .offsets = batch.offsets("centres"),
          .aux_tokens = [after_thirds] { return std::vector{after_thirds(1), after_thirds(2)}; }};
}

Tensor PointMae::summarise(const Batch& batch, const ClassToken& token) const {
  const auto prepend = [&](const Tensor& first, const Tensor& rest) {
    return at::cat({first.expand({batch.size(), 1, -1}), rest}, 1);
  };
  const Tensor positions =
      prepend(token.position, stage_.position_embedding(batch.stacked("centres")));
  const Tensor tokens =
      norm_(stage_.block_outputs(prepend(token.value, embedded(batch)), positions).back());
  return at::cat({tokens.select(1, 0), tokens.slice(1, 1).amax(1)}, 1);
}

std::optional<int64_t> PointMae::multiply_adds() const {
  return options_.patches *
         (options_.neighbours * embed_.multiply_adds_per_row() + stage_.multiply_adds_per_row());
}

}  // namespace pointveil
