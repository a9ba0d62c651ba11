#pragma once

#include "pointveil/nn/branch.h"
#include "pointveil/tasks/detection/detector.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/keypoints.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper on ScanNet.
struct IndoorOptions : DetectorOptions {
  KeypointOptions keypoints;
  std::vector<int64_t> merge{384, 256};  ///< the widths of the MLP over the encoder's answers
  int64_t proposals = 256;
  int64_t headings = 12;  ///< bins; aligned boxes have one
  bool axis = false;      ///< regress the heading instead: see axis.h
  double auxiliary = 20;  ///< the weight of votes and membership from the encoder's taps
  int64_t auxiliary_width = 256;
  double choices = 1;  ///< multiplies the published weights of the losses on class and heading bin

  /// The weight of a loss that has each keypoint of an object tell that object's class and long
  /// axis. A few boxes a scene teach those too slowly for a short schedule.
  double hints = 0;

  double attention_rate = 1;  ///< the share of the learning rate for Q-Nets and a head's decoder

  void declare(Settings& settings);
};

/// What VoteNet, Group-Free and 3DETR share: they begin from features at keypoints, and end in
/// boxes that each have an objectness and the chances of the classes.
class IndoorDetector : public Detector {
 public:
  IndoorDetector(const EncoderMaker& make_encoder, const IndoorOptions& options,
                 const transforms::FrameInput& input);

  Losses losses(const Batch& batch) final;
  Detections without_repeats(const Detections& found) const final;
  double learning_rate_scale(const std::string& path) const final;

 protected:
  struct Proposals {
    Tensor boxes;       ///< [B, K, 7]
    Tensor objectness;  ///< [B, K]
    Tensor chances;     ///< [B, K, classes]
  };

  // `features` is [B, M, the last of `merge`].
  virtual Losses head_losses(const Batch& batch, const Keypoints& keypoints,
                             const Tensor& features) const = 0;
  virtual Proposals decode(const Batch& batch, const Keypoints& keypoints,
                           const Tensor& features) const = 0;

  HeadingBins headings() const {
    if (input().aligned) return {1};
    return options_.axis ? HeadingBins{2, /*by_axis=*/true} : HeadingBins{options_.headings};
  }

  /// The batch's boxes and classes at `rows` (int64). Row -1 is a stand-in, for terms that are
  /// masked, so that scenes without boxes need no case of their own.
  static std::pair<Tensor, Tensor> truth_at(const Batch& batch, const Tensor& rows);

  /// bool [B, all the batch's boxes]: which belong to each scene.
  static Tensor boxes_by_scene(const Batch& batch);

 private:
  class AuxHeads;

  Losses hint_losses(const Batch& batch, const Keypoints& keypoints, const Tensor& features) const;
  void prepare_head(Sample& sample, const transforms::Framed& scene) const final;
  std::vector<Detections> find(const Batch& batch) const final;

  IndoorOptions options_;
  nn::NormedMlp& merge_;
  AuxHeads* aux_heads_ = nullptr;
  nn::Linear* hint_ = nullptr;
};

}  // namespace pointveil
