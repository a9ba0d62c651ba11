#pragma once

#include "pointveil/nn/decoder_layer.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/indoor_detector.h"

namespace pointveil {

struct DetrOptions : IndoorOptions {
  nn::DecoderOptions decoder{.layers = 8, .heads = 4, .feed_forward = 256};
  double head_dropout = 0.3;
  double no_object = 0.25;
  double reach = 0.5;
  bool seeded = false;

  void declare(Settings& settings);
};

/// 3DETR (Misra et al., 2021). A transformer decoder turns queries at FPS positions into boxes, and
/// Hungarian matching assigns each ground-truth box to one query.
class Detr : public IndoorDetector {
 public:
  Detr(const EncoderMaker& make_encoder, const DetrOptions& options,
       const transforms::FrameInput& input);

 private:
  /// The predictions of all L decoder layers.
  struct Output {
    Tensor logits;    ///< [L, B, K, classes + 1]; the last means no object
    Tensor boxes;     ///< [L, B, K, 7]
    Tensor headings;  ///< [L, B, K, 2 * bins]
    Tensor extents;   ///< [B, 1, 3]: the size of each scene's bounding box
  };

  Output forward(const Batch& batch, const Tensor& keypoints, const Tensor& features) const;

  /// Hungarian matching. Returns each query's row of the batch's boxes, or -1: int64 [L, B, K].
  Tensor match(const Batch& batch, const Output& out) const;

  Losses head_losses(const Batch& batch, const Keypoints& keypoints,
                     const Tensor& features) const override;
  Proposals decode(const Batch& batch, const Keypoints& keypoints,
                   const Tensor& features) const override;
  void reset_parameters(Random& random) override;
  nn::PredictionBranch& add_head(const std::string& name, int64_t outputs);

  DetrOptions options_;
  int64_t width_;
  HeadingBins bins_;
  Tensor frequencies_;
  nn::Mlp& query_embedding_;
  std::vector<nn::DecoderLayer*> layers_;
  nn::LayerNorm& norm_;
  nn::PredictionBranch& class_;
  nn::PredictionBranch& centre_;
  nn::PredictionBranch& size_;
  nn::PredictionBranch& heading_bin_;
  nn::PredictionBranch& heading_residual_;
};

}  // namespace pointveil
