#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper.
struct SegmentationOptions {
  std::vector<int64_t> classes;
  int64_t kept_classes = 0;
  int64_t queries = 10'000;
  std::vector<int64_t> merge{64, 32};
  double auxiliary = 1;
  double heights = 0;
  double distillation = 0;
  bool point_features = false;
  bool ground_check = false;
  std::vector<double> vegetation_heights;
  std::vector<int64_t> merged_vegetation;

  void declare(Settings& settings);
};

/// Semantic segmentation: it gives each point of a scene a class.
///
/// A training crop has the fields "label" (int64: an index into `classes`, or -1) and "weight"
/// (float32: the point's weight in the loss). It may have "excluded" too (bool [N, classes]: the
/// classes that the point's partial label rules out).
class Segmentation : public Task {
 public:
  Segmentation(const EncoderMaker& make_encoder, SegmentationOptions options,
               transforms::SceneInput input);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  LossCounts counts(const Batch& batch) override;
  void set_teacher(const std::function<std::shared_ptr<Task>()>& make) override;
  std::vector<std::string> class_parameters() const override;
  std::vector<int64_t> merged_classes() const override;
  std::vector<std::string> optional_modules() const override { return {"heights", "taps"}; }
  Tensor point_logits(const PointCloud& cloud, const Tensor& rows) const override;
  std::vector<Picture> illustrate(const Batch& batch) override;

 private:
  class AuxHeads;

  Tensor head_features(const Tensor& encoded, const Tensor& point_features) const;
  Tensor logits(const Tensor& features) const;
  Tensor query_logits(const Batch& batch) const;

  SegmentationOptions options_;
  transforms::SceneInput input_;
  nn::NormedMlp& merge_;
  nn::Linear& classify_;
  AuxHeads* aux_heads_ = nullptr;
  nn::Linear* heights_ = nullptr;
  std::shared_ptr<Segmentation> teacher_;
};

}  // namespace pointveil
