#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/encoders/patch_encoder.h"
#include "pointveil/nn/transformer.h"
#include "pointveil/tasks/pretrain/pretext_task.h"

namespace pointveil {

/// The defaults are Point-UMAE's.
struct ReconstructionOptions {
  double mask_ratio = 0.75;
  std::string mask = "random";
  std::string loss = "chamfer";
  int64_t decoder_depth = 2;
  double drop_path = 0.1;

  void declare(Settings& settings);
};

/// The masked autoencoder (MAE) objective of Point-MAE and Point-UMAE. It masks most patches of a
/// shape, and predicts their points from the visible ones.
class Reconstruction : public PretextTask {
 public:
  Reconstruction(const std::shared_ptr<Encoder>& encoder, ReconstructionOptions options);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  std::string why_trivial(const Batch& batch) const override;
  LossCounts counts(const Batch& batch) override;
  std::vector<Picture> illustrate(const Batch& batch) override;
  std::vector<Picture> explain(const PointCloud& cloud, Random& random) override;

  /// Predicts the points of each masked patch, relative to its centre and multiplied by the
  /// encoder's `offset_scale`: [masked patches of all samples, k, 3].
  Tensor predict(const Batch& batch) const;

 private:
  MaskedPatches mask(Sample& sample, Random& random) const;
  void reset_parameters(Random& random) override;

  ReconstructionOptions options_;
  const PatchEncoder& patch_encoder_;
  Tensor mask_token_;
  nn::TransformerStage& decoder_;
  nn::LayerNorm& head_norm_;
  nn::Linear& head_;
};

}  // namespace pointveil
