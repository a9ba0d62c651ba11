#pragma once

#include "pointveil/nn/decoder_layer.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/indoor_detector.h"

namespace pointveil {

struct DetrOptions : IndoorOptions {
  nn::DecoderOptions decoder{.layers = 8, .heads = 4, .feed_forward = 256};
  double head_dropout = 0.3;
  double no_object = 0.25;  ///< its weight among the classes
  double reach = 0.5;       ///< how far a centre may be from its query along each axis, in units

  /// A query begins as its keypoint's feature, not as zero. Otherwise the decoder must first learn
  /// where to look, which a short schedule ends before.
  bool seeded = false;

  void declare(Settings& settings);
};

/// 3DETR (Misra et al., 2021): a transformer turns queries at far-apart places into boxes, and each
/// true box is learnt by the one query that the Hungarian method gives it.
class Detr : public IndoorDetector {
 public:
  Detr(const EncoderMaker& make_encoder, const DetrOptions& options,
       const transforms::FrameInput& input);

 private:
  /// Of all L layers.
  struct Output {
    Tensor logits;    ///< [L, B, K, classes + 1]; the last means no object
    Tensor boxes;     ///< [L, B, K, 7]
    Tensor headings;  ///< [L, B, K, 2 * bins]
    Tensor extents;   ///< [B, 1, 3], of the scenes
  };

  Output forward(const Batch& batch, const Tensor& keypoints, const Tensor& features) const;

  /// int64 [L, B, K]: each query's row of the batch's boxes, or -1.
  Tensor match(const Batch& batch, const Output& out) const;

  Losses head_losses(const Batch& batch, const Keypoints& keypoints,
                     const Tensor& features) const override;
  Proposals decode(const Batch& batch, const Keypoints& keypoints,
                   const Tensor& features) const override;
  void reset_parameters(Random& random) override;
  nn::Branch& add_head(const std::string& name, int64_t outputs);

  DetrOptions options_;
  int64_t width_;
  HeadingBins bins_;
  Tensor frequencies_;
  nn::Mlp& query_code_;
  std::vector<nn::DecoderLayer*> layers_;
  nn::LayerNorm& norm_;
  nn::Branch& class_;
  nn::Branch& centre_;
  nn::Branch& size_;
  nn::Branch& heading_bin_;
  nn::Branch& heading_residual_;
};

}  // namespace pointveil
