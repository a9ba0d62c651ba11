#pragma once

#include "pointveil/core/batch.h"
#include "pointveil/core/random.h"
#include "pointveil/nn/module.h"

namespace pointveil {

/// The tokens of a batch, packed sample after sample.
struct Encoding {
  Tensor features;   ///< [T, width]
  Tensor positions;  ///< [T, 3]
  Tensor offsets;    ///< int64 [B + 1], as in `Batch::offsets`

  /// Each sample's token maximum and token mean, side by side: [B, 2 * width].
  Tensor pooled() const;
};

/// Turns points into tokens. Heads size themselves from `width`, so any encoder serves any head.
class Encoder : public nn::Module {
 public:
  /// Adds to `sample` what `encode` needs to see its whole cloud. It reads no weights, and the
  /// loader calls it on several threads at once.
  virtual void prepare(Sample& sample, Random& random) const = 0;
  virtual Encoding encode(const Batch& batch) const = 0;

  virtual int64_t width() const = 0;
  /// The cost of one whole sample in the linear layers, as the method describes them.
  virtual int64_t multiply_adds() const = 0;
};

}  // namespace pointveil
