#pragma once

#include "pointveil/tasks/detection/outdoor/anchors.h"
#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {

struct SecondOptions : OutdoorOptions {
  std::vector<double> bottoms{0};
  std::vector<double> positive{0};
  std::vector<double> negative{0};

  void declare(Settings& settings);
};

/// SECOND (Yan et al., 2018): each cell has two anchors of each class, at right angles. The head
/// classifies each anchor, and regresses a box and a direction relative to it.
class Second : public OutdoorDetector {
 public:
  Second(const EncoderMaker& make_encoder, const SecondOptions& options,
         const transforms::FrameInput& input);

  Losses losses(const Batch& batch) override;

 private:
  /// The anchors of the cells with these `corners`, which form one map: [cells, classes, 2, 7].
  Tensor anchors_over(const Tensor& corners) const;

  /// The IoU thresholds of the class with this index.
  AnchorMatch match_of(int64_t row) const;
  void prepare_targets(Sample& sample, const BevMap& map) const override;
  std::vector<Detections> detect_batch(const Batch& batch) const override;
  void reset_parameters(Random& random) override;

  SecondOptions options_;
  nn::Linear& class_;
  nn::Linear& box_;
  nn::Linear& direction_;
};

}  // namespace pointveil
