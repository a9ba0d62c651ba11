#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil {

/// A cloud as m local patches of k points each.
struct Patches {
  Tensor centres;  ///< [m, 3]
  Tensor offsets;  ///< [m, k, 3]: each patch's points, relative to its centre

  /// Picks `count` centres from `xyz` [N, 3] by farthest point sampling (FPS), and groups the k
  /// nearest neighbours (kNN) of each.
  static Patches sample_and_group(const Tensor& xyz, int64_t count, int64_t k);

  int64_t size() const { return centres.size(0); }
  Patches select(const Tensor& rows) const;
  /// The points of all patches, in the cloud's coordinates: [m * k, 3].
  Tensor points() const { return (offsets + centres.unsqueeze(1)).flatten(0, 1); }
};

struct MaskedPatches {
  Patches visible;
  Patches hidden;
};

}  // namespace pointveil
