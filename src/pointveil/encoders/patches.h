#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil {

/// A cloud as local patches.
struct Patches {
  Tensor centres;  ///< [m, 3]
  Tensor offsets;  ///< [m, k, 3]: each patch's points, less its centre

  /// `count` centres by farthest point sampling, each with its k nearest points.
  static Patches cut(const Tensor& xyz, int64_t count, int64_t k);

  int64_t size() const { return centres.size(0); }
  Patches select(const Tensor& rows) const;
  /// Of all patches, where they lie: [m * k, 3].
  Tensor points() const { return (offsets + centres.unsqueeze(1)).flatten(0, 1); }
};

struct MaskedPatches {
  Patches visible;
  Patches hidden;
};

}  // namespace pointveil
