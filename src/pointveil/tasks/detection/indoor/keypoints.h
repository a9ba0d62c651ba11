#pragma once

#include "pointveil/tasks/task.h"
#include "pointveil/transforms/frame.h"

namespace pointveil {

/// `IndoorOptions` declares these as "keypoints", "pool" and "slack".
struct KeypointOptions {
  int64_t count = 1024;
  int64_t pool = 40'000;
  double slack = 0;
};

/// The M seed points of each scene that an indoor head starts from, with their ground truth.
struct Keypoints {
  Tensor positions;  ///< [B, M, 3], in units

  /// The object that each keypoint lies on: int64 [B, M], a row of the batch's boxes or -1. It is
  /// the point's instance if the data has instance labels, and else the containing box with the
  /// nearest centre.
  Tensor owners;

  /// Three ground-truth votes for each keypoint: [B, M, 3, 3]. They are offsets to the centre of
  /// its instance, or to the centres of the boxes that contain it.
  Tensor votes;

  /// Samples a scene's keypoints and adds them to `sample`. Returns their positions in voxels, [M,
  /// 3].
  static Tensor prepare(Sample& sample, const transforms::PreprocessedFrame& scene,
                        const KeypointOptions& options);
  static Keypoints in(const Batch& batch);

  /// The L1 distance of `offsets` [B, M, 3] to the nearest of `votes`, averaged over keypoints on
  /// objects.
  Loss vote_loss(const Tensor& offsets, double weight) const;
};

/// Gathers the `rows` (int64 [B, K]) of each sample from `values` [B, M, ...]: [B, K, ...].
Tensor gather_in_samples(const Tensor& values, const Tensor& rows);

/// Runs farthest point sampling (FPS) on each sample of `xyz` [B, M, 3]: int64 [B, count].
Tensor farthest_in_samples(const Tensor& xyz, int64_t count);

}  // namespace pointveil
