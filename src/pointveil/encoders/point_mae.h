#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/patch_encoder.h"
#include "pointveil/nn/point_layers.h"
#include "pointveil/nn/transformer.h"

namespace pointveil {

/// The defaults are those of the Point-MAE paper.
struct PointMaeOptions {
  int64_t patches = 64;
  int64_t neighbours = 32;
  int64_t width = 384;
  std::vector<int64_t> embedding{128, 256, 512};
  int64_t heads = 6;
  int64_t depth = 12;
  double drop_path = 0.1;
  bool paper_init = true;

  void declare(Settings& settings);
};

/// The plain transformer of Point-MAE, at one scale. Its auxiliary tokens are those after a third
/// and after two thirds of the blocks.
class PointMae : public PatchEncoder {
 public:
  explicit PointMae(PointMaeOptions options);

  Layout layout() const override {
    return {options_.patches, options_.neighbours, options_.heads, options_.paper_init};
  }
  void prepare_visible(Sample& sample, const MaskedPatches& patches,
                       double mask_ratio) const override;
  Encoding encode(const Batch& batch) const override;

  bool takes_class_token() const override { return true; }
  Tensor summarise(const Batch& batch, const ClassToken& token) const override;

  int64_t width() const override { return options_.width; }
  std::vector<AuxTokenLayer> aux_tokens() const override {
    return {2, {width(), /*normalised=*/true}};
  }
  std::optional<int64_t> multiply_adds() const override;

 private:
  /// The embeddings of the n visible patches: [B, n, width].
  Tensor embedded(const Batch& batch) const;

  PointMaeOptions options_;
  nn::MiniPointNet& embed_;
  nn::TransformerStage& stage_;
  nn::LayerNorm& norm_;
};

}  // namespace pointveil
