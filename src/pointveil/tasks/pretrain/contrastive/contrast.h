#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/pretrain/pretext_task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

/// The defaults are those of the scripts released with PointContrast.
struct ContrastOptions {
  int64_t pairs = 4096;
  int64_t width = 32;
  double temperature = 0.4;

  void declare(Settings& settings);
};

/// The base of the contrastive objectives. A scene is augmented into two views, and an InfoNCE loss
/// matches each point's feature in the first view with the same point's in the second.
class Contrast : public PretextTask {
 public:
  Contrast(const EncoderMaker& make_encoder, const ContrastOptions& options,
           transforms::SceneInput input);

  void prepare(Sample& sample, Random& random) const override;
  std::string why_trivial(const Batch& batch) const override;

 protected:
  /// The paired points of the view "first" or "second". Both views have them in the same order.
  static ops::Scenes paired_points(const Batch& batch, const std::string& view);
  /// A view's projected and L2-normalised features at `positions`: [Q, width].
  Tensor features(const Batch& batch, const std::string& view, const ops::Scenes& positions) const;

  const ContrastOptions& options() const { return options_; }

 private:
  ContrastOptions options_;
  transforms::SceneInput input_;
  nn::Linear& head_;
};

/// PointContrast (Xie et al., 2020). The pairs are drawn from the whole batch, and all other pairs
/// are a point's negatives.
class PointContrast : public Contrast {
 public:
  using Contrast::Contrast;
  Losses losses(const Batch& batch) override;
};

}  // namespace pointveil
