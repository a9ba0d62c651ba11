#pragma once

#include "pointveil/tasks/pretrain/contrastive/contrast.h"

namespace pointveil {

/// How the space around an anchor is parted. The defaults are the released script's, in voxels.
struct SceneContextsOptions : ContrastOptions {
  int64_t partitions = 4;  ///< 2 shells times above or below; or 8: times 2 x 2 angles
  double near = 2.5;       ///< nearer points are never negatives
  double far = 25;         ///< where the outer shell begins

  void declare(Settings& settings);

  /// The partition of point j around anchor i, for `xyz` [n, 3]: int64 [n, n]. It is `partitions`
  /// for a point that is in none.
  Tensor partition(const Tensor& xyz) const;
};

/// Contrastive Scene Contexts: `pairs` are drawn from each scene, and each partition of the space
/// around an anchor has a loss of its own, with only its own negatives.
class SceneContexts : public Contrast {
 public:
  SceneContexts(const EncoderMaker& make_encoder, const SceneContextsOptions& options,
                transforms::SceneInput input)
      : Contrast(make_encoder, options, std::move(input)), contexts_(options) {}

  Losses losses(const Batch& batch) override;
  std::string why_trivial(const Batch& batch) const override;

  /// The mean over anchors and partitions, for `logits` [n, n] between points at `xyz`.
  static Tensor loss_of(const Tensor& logits, const Tensor& xyz,
                        const SceneContextsOptions& options);

 private:
  SceneContextsOptions contexts_;
};

}  // namespace pointveil
