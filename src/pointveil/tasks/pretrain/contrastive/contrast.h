#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/pretrain/pretext_task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

/// The defaults are those of the released scripts.
struct ContrastOptions {
  int64_t pairs = 4096;
  int64_t width = 32;
  double temperature = 0.4;

  void declare(Settings& settings);
};

/// What the contrastive objectives share: a scene is augmented twice, and a point's feature in the
/// first view must pick out the same point in the second.
class Contrast : public PretextTask {
 public:
  Contrast(const EncoderMaker& make_encoder, const ContrastOptions& options,
           transforms::SceneInput input);

  void prepare(Sample& sample, Random& random) const override;
  std::string why_trivial(const Batch& batch) const override;

 protected:
  /// Of the view "first" or "second": its points, in the same random order in both ...
  static ops::Scenes points(const Batch& batch, const std::string& view);
  /// ... and unit vectors at `positions`, [Q, width].
  Tensor features(const Batch& batch, const std::string& view, const ops::Scenes& positions) const;

  const ContrastOptions& options() const { return options_; }

 private:
  ContrastOptions options_;
  transforms::SceneInput input_;
  nn::Linear& head_;
};

/// PointContrast: `pairs` are drawn from the whole batch, and all the others are negatives.
class PointContrast : public Contrast {
 public:
  using Contrast::Contrast;
  Losses losses(const Batch& batch) override;
};

}  // namespace pointveil
