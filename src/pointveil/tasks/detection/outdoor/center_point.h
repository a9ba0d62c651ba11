#pragma once

#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {

struct CenterPointOptions : OutdoorOptions {
  int64_t width = 64;
  int64_t least_radius = 2;
  int64_t spread = 0;
  bool axis = false;

  void declare(Settings& settings);
};

/// CenterPoint's first stage (Yin et al., 2021). It predicts a heatmap of objects' centres, and at
/// each BEV cell regresses the box that would be centred there.
class CenterPoint : public OutdoorDetector {
 public:
  CenterPoint(const EncoderMaker& make_encoder, const CenterPointOptions& options,
              const transforms::FrameInput& input);

  Losses losses(const Batch& batch) override;

 private:
  struct Branch {
    nn::ConvUnit& hidden;
    nn::SparseConv& out;
  };

  struct Output {
    Tensor heat;   ///< logits [cells, classes]
    Tensor boxes;  ///< [cells, 8 or 10]: offset in the cell, z, log sizes, cosines and sines
  };

  Output forward(const Batch& batch) const;
  void prepare_targets(Sample& sample, const BevMap& map) const override;
  std::vector<Detections> detect_batch(const Batch& batch) const override;
  void reset_parameters(Random& random) override;

  CenterPointOptions options_;
  nn::ConvUnit& shared_;
  std::vector<Branch> branches_;  ///< the heatmap's comes first
};

/// The radius of a box's Gaussian in the heatmap, not yet rounded down. All three lengths are in
/// cells. It keeps the published formulas, although they do not solve their quadratics correctly.
double gaussian_radius(double length, double width);

}  // namespace pointveil
