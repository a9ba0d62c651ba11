#pragma once

#include "pointveil/tasks/pretrain/contrastive/contrast.h"

namespace pointveil {

/// The defaults are those of the script released with Contrastive Scene Contexts.
struct SceneContextsOptions : ContrastOptions {
  int64_t partitions = 4;
  double near = 2.5;
  double far = 25;

  void declare(Settings& settings);

  /// For `xyz` [n, 3], returns the partition that point j lies in around anchor i: int64 [n, n]. A
  /// point within `near` of the anchor is in none, and gets the value `partitions`.
  Tensor partition(const Tensor& xyz) const;
};

/// Contrastive Scene Contexts (Hou et al., 2021). The pairs are drawn from each scene. Each
/// partition of the space around an anchor has a separate InfoNCE loss, whose negatives are the
/// points in it.
class SceneContexts : public Contrast {
 public:
  SceneContexts(const EncoderMaker& make_encoder, const SceneContextsOptions& options,
                transforms::SceneInput input)
      : Contrast(make_encoder, options, std::move(input)), contexts_(options) {}

  Losses losses(const Batch& batch) override;
  std::string why_trivial(const Batch& batch) const override;

  /// The mean loss over anchors and partitions, for the `logits` [n, n] between the points `xyz`.
  static Tensor partitioned_loss(const Tensor& logits, const Tensor& xyz,
                                 const SceneContextsOptions& options);

 private:
  SceneContextsOptions contexts_;
};

}  // namespace pointveil
