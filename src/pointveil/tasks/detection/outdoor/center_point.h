#pragma once

#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {

struct CenterPointOptions : OutdoorOptions {
  int64_t width = 64;        ///< of the branches
  int64_t least_radius = 2;  ///< of a peak, in cells

  int64_t spread = 0;  ///< the cells up to so far from a peak learn its box too
  bool axis = false;   ///< the line that a box lies along is regressed too: see axis.h

  void declare(Settings& settings);
};

/// CenterPoint's first stage (Yin et al., 2021): a heat map of objects' centres, and at each cell
/// the box that would be centred there.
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
  std::vector<Detections> find(const Batch& batch) const override;
  void reset_parameters(Random& random) override;

  CenterPointOptions options_;
  nn::ConvUnit& shared_;
  std::vector<Branch> branches_;  ///< the heat map's first
};

/// The radius of the peak of a box whose plan is so many cells, before its floor is taken. These
/// are the published formulas, though they are not the roots that they were meant to be.
double peak_radius(double length, double width);

}  // namespace pointveil
