#pragma once

#include "pointveil/nn/layers.h"
#include "pointveil/tasks/pretrain/msp/decoder.h"
#include "pointveil/tasks/pretrain/msp/targets.h"
#include "pointveil/tasks/pretrain/msp/teacher.h"
#include "pointveil/tasks/pretrain/pretext_task.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper.
struct ShapePredictionOptions {
  double cube = 15;
  double mask_ratio = 0.6;
  int64_t keypoints = 10'000;
  double teacher_decay = 0.999;
  TargetOptions targets;
  ShapeDecoderOptions decoder;

  void declare(Settings& settings);
};

/// Masked Shape Prediction (MSP). It masks cubes of a scene, encodes the visible points, and
/// predicts the local shape and attributes at the masked points.
class ShapePrediction : public PretextTask {
 public:
  ShapePrediction(const EncoderMaker& make_encoder, ShapePredictionOptions options,
                  transforms::SceneInput input);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  std::string why_trivial(const Batch& batch) const override;
  void after_update(int64_t steps) override;
  std::vector<Picture> illustrate(const Batch& batch) override;

  std::vector<Picture> explain(const PointCloud& cloud, Random& random) override;

  /// Predicts each target, by name, at the batch's H masked keypoints: [H, the target's width].
  NamedTensors predict(const Batch& batch) const;

 private:
  /// How many visible and masked keypoints to draw from these numbers of points.
  std::pair<int64_t, int64_t> keypoint_counts(int64_t visible, int64_t hidden) const;
  int64_t predicted_width() const;
  /// Does the work of `prepare` on a scene that is already augmented and in voxels.
  void mask(Sample& sample, const PointCloud& scene, Random& random) const;
  void reset_parameters(Random& random) override;

  ShapePredictionOptions options_;
  transforms::SceneInput input_;
  std::vector<Target> targets_;
  Teacher* teacher_;  ///< null unless the deep feature is a target
  ShapeDecoder& decoder_;
  nn::Linear& predictor_;
};

}  // namespace pointveil
