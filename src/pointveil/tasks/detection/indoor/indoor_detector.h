#pragma once

#include "pointveil/nn/branch.h"
#include "pointveil/tasks/detection/detector.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/keypoints.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper on ScanNet.
struct IndoorOptions : DetectorOptions {
  KeypointOptions keypoints;
  std::vector<int64_t> merge{384, 256};
  int64_t proposals = 256;
  int64_t headings = 12;
  bool axis = false;
  double auxiliary = 20;
  int64_t auxiliary_width = 256;
  double choices = 1;
  double hints = 0;
  double attention_rate = 1;

  void declare(Settings& settings);
};

/// The base of VoteNet, Group-Free and 3DETR. Each starts from features at M keypoints (seed
/// points), and predicts K boxes with an objectness and class probabilities.
class IndoorDetector : public Detector {
 public:
  IndoorDetector(const EncoderMaker& make_encoder, const IndoorOptions& options,
                 const transforms::FrameInput& input);

  Losses losses(const Batch& batch) final;
  Detections apply_nms(const Detections& detections) const final;
  double learning_rate_scale(const std::string& path) const final;

 protected:
  struct Proposals {
    Tensor boxes;          ///< [B, K, 7]
    Tensor objectness;     ///< [B, K]
    Tensor probabilities;  ///< [B, K, classes]
  };

  // `features` holds the keypoints' features: [B, M, the last width of `merge`].
  virtual Losses head_losses(const Batch& batch, const Keypoints& keypoints,
                             const Tensor& features) const = 0;
  virtual Proposals decode(const Batch& batch, const Keypoints& keypoints,
                           const Tensor& features) const = 0;

  HeadingBins headings() const {
    if (input().aligned) return {1};
    return options_.axis ? HeadingBins{2, /*by_axis=*/true} : HeadingBins{options_.headings};
  }

  /// The batch's ground-truth boxes and classes at `rows` (int64). Row -1 gives a placeholder for
  /// terms that the loss masks out, so that scenes without boxes need no special case.
  static std::pair<Tensor, Tensor> ground_truth_at(const Batch& batch, const Tensor& rows);

  /// Which of the batch's boxes belong to each scene: bool [B, boxes of all scenes].
  static Tensor boxes_by_scene(const Batch& batch);

 private:
  class AuxHeads;

  Losses hint_losses(const Batch& batch, const Keypoints& keypoints, const Tensor& features) const;
  void prepare_head(Sample& sample, const transforms::PreprocessedFrame& scene) const final;
  std::vector<Detections> detect_batch(const Batch& batch) const final;

  IndoorOptions options_;
  nn::NormedMlp& merge_;
  AuxHeads* aux_heads_ = nullptr;
  nn::Linear* hint_ = nullptr;
};

}  // namespace pointveil
