#pragma once

#include "pointveil/tasks/detection/outdoor/anchors.h"
#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {

/// Each list has a value for each class, or one for all.
struct SecondOptions : OutdoorOptions {
  std::vector<double> bottoms{0};  ///< of the anchors, in metres above the ground
  /// The IoUs of `AnchorMatch`. Where they are 0, they follow the class's size: an anchor is
  /// positive up to about half a cell away, so that small objects get as many as large ones.
  std::vector<double> positive{0};
  std::vector<double> negative{0};

  void declare(Settings& settings);
};

/// SECOND (Yan et al., 2018): each cell has two anchors of each class, at right angles, and says
/// for each whether an object is there and how its box differs.
class Second : public OutdoorDetector {
 public:
  Second(const EncoderMaker& make_encoder, const SecondOptions& options,
         const transforms::FrameInput& input);

  Losses losses(const Batch& batch) override;

 private:
  /// [cells, classes, 2, 7], over the `corners` of one map.
  Tensor anchors_over(const Tensor& corners) const;

  AnchorMatch match_of(int64_t row) const;
  void prepare_targets(Sample& sample, const BevMap& map) const override;
  std::vector<Detections> find(const Batch& batch) const override;
  void reset_parameters(Random& random) override;

  SecondOptions options_;
  nn::Linear& class_;
  nn::Linear& box_;
  nn::Linear& direction_;
};

}  // namespace pointveil
