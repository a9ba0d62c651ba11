#pragma once

#include "pointveil/nn/layers.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/tasks/pretrain/pretext_task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

struct StructurePredictionOptions {
  double cube = 10;
  double mask_ratio = 0.4;
  int64_t keypoints = 512;
  int64_t width = 128;
  double heights = 5;
  double superpoints = 2;
  double shape_context = 1;
  ops::ShapeContextBins bins{.radius = 14, .softening = 28};

  void declare(Settings& settings);
};

/// Masked structure prediction. The encoder sees a masked and distorted view of a scene. At visible
/// keypoints, an MLP predicts from its features the structure of the whole scene: how high the
/// point is above what supports it, which surface it is a part of, and where there are other
/// points.
///
/// The heights and the superpoints are found before augmentation, so all views must agree on them.
class StructurePrediction : public PretextTask {
 public:
  StructurePrediction(const EncoderMaker& make_encoder, StructurePredictionOptions options,
                      transforms::SceneInput input);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  std::string why_trivial(const Batch& batch) const override;
  std::vector<Picture> illustrate(const Batch& batch) override;
  std::vector<Picture> explain(const PointCloud& cloud, Random& random) override;

 private:
  /// Masks `view`, which has the points of `crop` in voxels, and adds the targets.
  void add_masked_view(Sample& sample, const PointCloud& crop, const PointCloud& view,
                       Random& random) const;

  StructurePredictionOptions options_;
  transforms::SceneInput input_;
  nn::NormedMlp& decoder_;
  nn::Linear& heights_;
  nn::Linear& superpoints_;
  nn::Linear& shape_context_;
};

}  // namespace pointveil
