#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/q_net.h"
#include "pointveil/encoders/voxel_pyramid.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper.
struct EqNetOptions {
  std::vector<int64_t> widths{32, 64, 96, 128, 160, 192, 224};  ///< from fine to coarse
  int64_t blocks = 2;
  double norm_momentum = 0.01;
  QNetOptions q_net;

  void declare(Settings& settings);
};

/// A sparse-convolution encoder with no decoder. Every level but the finest has a Q-Net, and a
/// query gets their answers side by side, coarsest first. Its tokens are the finest supports.
class EqNet : public Encoder {
 public:
  /// `inputs` is the width of the points' features.
  EqNet(EqNetOptions options, int64_t inputs);

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  void mute_inputs(const std::vector<int64_t>& columns) override;
  int64_t stride() const override { return VoxelPyramid::stride(levels_.size() - 1); }
  int64_t width() const override { return options_.q_net.layer.width; }
  int64_t query_width() const override { return std::ssize(q_nets_) * width(); }
  std::vector<int64_t> aux_widths() const override;
  int64_t aux_rounds() const override { return options_.q_net.rounds; }
  std::string stem_weight() const override { return "levels.0.entry.conv.weight"; }

 private:
  class Level;

  EqNetOptions options_;
  std::vector<ops::Window> entries_;
  std::vector<Level*> levels_;
  std::vector<QNet*> q_nets_;  ///< for the levels from 1 on
};

}  // namespace pointveil
