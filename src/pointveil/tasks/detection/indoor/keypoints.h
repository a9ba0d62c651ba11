#pragma once

#include "pointveil/tasks/task.h"
#include "pointveil/transforms/frame.h"

namespace pointveil {

struct KeypointOptions {
  int64_t count = 1024;
  int64_t pool = 40'000;  ///< the random points that farthest point sampling picks among
  double slack = 0;       ///< a point this near a box is its object's, in units
};

/// The points of a batch's scenes that an indoor head works from, and the objects they lie on.
struct Keypoints {
  Tensor positions;  ///< [B, M, 3], in units

  /// int64 [B, M]: a row of the batch's boxes, or -1. It is the point's instance where the data has
  /// those, and otherwise the box with the nearest centre among those that hold it.
  Tensor owners;

  /// [B, M, 3, 3]: three offsets that the point may vote by. They lead to the middle of its
  /// instance, or to the centres of the boxes that hold it.
  Tensor votes;

  /// Returns their places in voxels.
  static Tensor prepare(Sample& sample, const transforms::Framed& scene,
                        const KeypointOptions& options);
  static Keypoints in(const Batch& batch);

  /// The mean L1 distance of `offsets` [B, M, 3] to the nearest of `votes`, on objects.
  Loss vote_loss(const Tensor& offsets, double weight) const;
};

/// Of `values` [B, M, ...], the `rows` (int64 [B, K]) of each sample: [B, K, ...].
Tensor gather_in_samples(const Tensor& values, const Tensor& rows);

/// Farthest point sampling in each of `xyz` [B, M, 3]: int64 [B, count].
Tensor farthest_in_samples(const Tensor& xyz, int64_t count);

}  // namespace pointveil
