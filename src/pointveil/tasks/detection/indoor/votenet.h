#pragma once

#include "pointveil/nn/point_layers.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/indoor_detector.h"

namespace pointveil {

struct VoteNetOptions : IndoorOptions {
  int64_t width = 128;
  double radius = 0.3;
  int64_t cluster = 16;
  double near = 0.3;
  double far = 0.6;
  int64_t test_proposals = 256;

  void declare(Settings& settings);
};

/// VoteNet, or deep Hough voting (Qi et al., 2019): each keypoint votes for its object's centre,
/// and each cluster of votes proposes a box.
class VoteNet : public IndoorDetector {
 public:
  VoteNet(const EncoderMaker& make_encoder, const VoteNetOptions& options,
          const transforms::FrameInput& input);

 private:
  struct Output {
    Tensor offsets;     ///< [B, M, 3]: from each keypoint to its vote
    Tensor clusters;    ///< [B, K, 3]: the clusters' centres
    Tensor objectness;  ///< [B, K, 2]
    Tensor boxes;       ///< [B, K, the coder's width]
  };

  Output forward(const Tensor& keypoints, const Tensor& features) const;
  Losses head_losses(const Batch& batch, const Keypoints& keypoints,
                     const Tensor& features) const override;
  Proposals decode(const Batch& batch, const Keypoints& keypoints,
                   const Tensor& features) const override;

  VoteNetOptions options_;
  BoxCoder coder_;
  nn::PredictionBranch& vote_;
  nn::SetAbstraction& pool_;
  nn::PredictionBranch& propose_;
};

}  // namespace pointveil
