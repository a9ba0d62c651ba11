#pragma once

#include "pointveil/nn/layers.h"
#include "pointveil/tasks/pretrain/msp/decoder.h"
#include "pointveil/tasks/pretrain/msp/targets.h"
#include "pointveil/tasks/pretrain/msp/teacher.h"
#include "pointveil/tasks/pretrain/pretext_task.h"

namespace pointveil {

/// The defaults are the paper's. Lengths are in voxels.
struct ShapePredictionOptions {
  double cube = 15;
  double mask_ratio = 0.6;
  /// Of a scene. Self-attention draws so many in all; cross-attention so many hidden ones, and
  /// twice as many visible.
  int64_t keypoints = 10'000;
  double teacher_decay = 0.999;  ///< at most: a short run lowers it
  TargetOptions targets;
  ShapeDecoderOptions decoder;

  void declare(Settings& settings);
};

/// Masked Shape Prediction: hide cubes of a scene, encode the rest, and predict at hidden points
/// what lies around them.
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

  /// At the batch's "hidden" points: [H, width] for each target by name.
  NamedTensors predict(const Batch& batch) const;

 private:
  /// How many keypoints to draw of so many visible and hidden points.
  std::pair<int64_t, int64_t> keypoint_counts(int64_t visible, int64_t hidden) const;
  int64_t predicted_width() const;
  /// `prepare`, for a scene that is in voxels already.
  void mask(Sample& sample, const PointCloud& scene, Random& random) const;
  void reset_parameters(Random& random) override;

  ShapePredictionOptions options_;
  transforms::SceneInput input_;
  std::vector<Target> targets_;
  Teacher* teacher_;  ///< if the deep feature is a target
  ShapeDecoder& decoder_;
  nn::Linear& predictor_;
};

}  // namespace pointveil
