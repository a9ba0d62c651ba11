#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/q_net.h"
#include "pointveil/encoders/voxel_pyramid.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper.
struct EqNetOptions {
  std::vector<int64_t> widths{32, 64, 96, 128, 160, 192, 224};
  int64_t blocks = 2;
  double norm_momentum = 0.01;
  QNetOptions q_net;

  void declare(Settings& settings);
};

/// EQ-Net: a sparse-convolution encoder without a decoder. Every level but the finest has a Q-Net,
/// and a query's feature concatenates their outputs, coarsest first. The tokens are the refined
/// supports of the finest Q-Net.
class EqNet : public Encoder {
 public:
  /// `inputs` is the number of input channels of a point.
  EqNet(EqNetOptions options, int64_t inputs);

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  void zero_input_weights(const std::vector<int64_t>& columns) override;
  int64_t stride() const override { return VoxelPyramid::stride(levels_.size() - 1); }
  int64_t width() const override { return options_.q_net.layer.width; }
  int64_t query_width() const override { return std::ssize(q_nets_) * width(); }
  std::vector<int64_t> aux_widths() const override;
  int64_t aux_rounds() const override { return options_.q_net.rounds; }
  std::string stem_weight() const override { return "levels.0.entry.conv.weight"; }
  bool is_query_parameter(std::string_view path) const override {
    return path.starts_with("q_nets.");
  }

 private:
  class Level;

  EqNetOptions options_;
  std::vector<ops::Window> downsampling_;  ///< the kernel from each level to the next
  std::vector<Level*> levels_;
  std::vector<QNet*> q_nets_;  ///< for the levels from 1 on
};

}  // namespace pointveil
