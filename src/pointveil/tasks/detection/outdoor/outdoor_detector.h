#pragma once

#include "pointveil/nn/conv_unit.h"
#include "pointveil/tasks/detection/detector.h"
#include "pointveil/tasks/detection/outdoor/bev_map.h"

namespace pointveil {

/// The defaults are OpenPCDet's on Waymo.
struct OutdoorOptions : DetectorOptions {
  int64_t cell = 8;    ///< of the map, in voxels
  int64_t border = 2;  ///< cells that it reaches beyond the points, unless the input has a range
  std::vector<int64_t> merge{256};        ///< the widths of the MLP over the encoder's answers
  std::vector<int64_t> widths{128, 256};  ///< of the 2D network's two blocks ...
  int64_t depth = 6;                      ///< ... the convolutions in each ...
  int64_t up_width = 256;                 ///< ... and what each is brought to
  double norm_momentum = 0.01;

  void declare(Settings& settings);
};

/// What SECOND and CenterPoint share: the encoder is asked about each cell of a bird's-eye-view
/// map, and a 2D network runs over the answers.
class OutdoorDetector : public Detector {
 public:
  OutdoorDetector(const EncoderMaker& make_encoder, const OutdoorOptions& options,
                  const transforms::FrameInput& input);

  /// Across the classes, by the boxes' ground plans.
  Detections without_repeats(const Detections& found) const final;

 protected:
  static constexpr int64_t kMaxBoxes = 500;

  /// Adds the targets of the sample's boxes.
  virtual void prepare_targets(Sample& sample, const BevMap& map) const = 0;

  /// [all the batch's cells, map_width]
  Tensor map_features(const Batch& batch, const BevBatch& maps) const;
  int64_t map_width() const { return 2 * options_.up_width; }

  /// Of `scores` [n], the `count` highest that pass `least_score`: their rows.
  Tensor surest(const Tensor& scores, int64_t count) const;

  nn::ConvUnit& add_unit(const std::string& path, int64_t places, int64_t inputs, int64_t outputs,
                         bool with_bias = false);

 private:
  void prepare_head(Sample& sample, const transforms::Framed& scene) const final;

  OutdoorOptions options_;
  nn::NormedMlp& merge_;
  std::vector<nn::ConvUnit*> fine_, coarse_;
  nn::Linear& fine_up_;
  nn::BatchNorm& fine_norm_relu_;
  nn::ConvUnit& coarse_up_;
};

/// The sizes whose logarithms these are, bounded so that an untrained model's stay finite.
inline Tensor from_logarithms(const Tensor& values) { return values.clamp(-10, 10).exp(); }

}  // namespace pointveil
