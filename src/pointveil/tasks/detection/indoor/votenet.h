#pragma once

#include "pointveil/nn/point_layers.h"
#include "pointveil/tasks/detection/indoor/box_coder.h"
#include "pointveil/tasks/detection/indoor/indoor_detector.h"

namespace pointveil {

/// Lengths are in units.
struct VoteNetOptions : IndoorOptions {
  int64_t width = 128;   ///< of the proposals
  double radius = 0.3;   ///< of a cluster ...
  int64_t cluster = 16;  ///< ... and its votes
  double near = 0.3;     ///< a cluster is positive so near a box's centre ...
  double far = 0.6;      ///< ... and negative so far from all

  int64_t test_proposals = 256;  ///< outside training, where they are spread over the keypoints

  void declare(Settings& settings);
};

/// Deep Hough voting (Qi et al., 2019): each keypoint votes for its object's centre, and each
/// cluster of votes proposes a box.
class VoteNet : public IndoorDetector {
 public:
  VoteNet(const EncoderMaker& make_encoder, const VoteNetOptions& options,
          const transforms::FrameInput& input);

 private:
  struct Output {
    Tensor offsets;     ///< [B, M, 3], of the votes
    Tensor clusters;    ///< [B, K, 3]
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
  nn::Branch& vote_;
  nn::SetAbstraction& pool_;
  nn::Branch& propose_;
};

}  // namespace pointveil
