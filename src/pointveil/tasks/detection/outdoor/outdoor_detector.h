#pragma once

#include "pointveil/nn/conv_unit.h"
#include "pointveil/tasks/detection/detector.h"
#include "pointveil/tasks/detection/outdoor/bev_map.h"

namespace pointveil {

/// The defaults are OpenPCDet's on Waymo.
struct OutdoorOptions : DetectorOptions {
  int64_t cell = 8;
  int64_t border = 2;
  std::vector<int64_t> merge{256};
  std::vector<int64_t> widths{128, 256};
  int64_t depth = 6;
  int64_t up_width = 256;
  double norm_momentum = 0.01;

  void declare(Settings& settings);
};

/// The base of SECOND and CenterPoint. The encoder is queried at each cell of a bird's-eye-view
/// (BEV) map, and a 2D backbone runs over those features.
class OutdoorDetector : public Detector {
 public:
  OutdoorDetector(const EncoderMaker& make_encoder, const OutdoorOptions& options,
                  const transforms::FrameInput& input);

  /// The NMS is class-agnostic, and uses the IoU of the rotated BEV boxes.
  Detections apply_nms(const Detections& detections) const final;

 protected:
  static constexpr int64_t kMaxBoxes = 500;

  /// Adds the targets of the sample's boxes.
  virtual void prepare_targets(Sample& sample, const BevMap& map) const = 0;

  /// Runs the encoder and the 2D backbone: [cells of all scenes, map_width].
  Tensor map_features(const Batch& batch, const BevBatch& maps) const;
  int64_t map_width() const { return 2 * options_.up_width; }

  /// The indices of the `count` highest `scores` [n], without those up to `least_score`.
  Tensor top_candidates(const Tensor& scores, int64_t count) const;

  nn::ConvUnit& add_unit(const std::string& path, int64_t kernel_volume, int64_t inputs,
                         int64_t outputs, bool with_bias = false);

 private:
  void prepare_head(Sample& sample, const transforms::PreprocessedFrame& scene) const final;

  OutdoorOptions options_;
  nn::NormedMlp& merge_;
  std::vector<nn::ConvUnit*> fine_, coarse_;
  nn::Linear& fine_up_;
  nn::BatchNorm& fine_norm_relu_;
  nn::ConvUnit& coarse_up_;
};

/// Decodes log sizes. They are clamped, so that an untrained model's boxes stay finite.
inline Tensor decode_log_sizes(const Tensor& values) { return values.clamp(-10, 10).exp(); }

}  // namespace pointveil
