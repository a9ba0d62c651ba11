#pragma once

#include "pointveil/core/context.h"

namespace pointveil::nn {

/// bf16 where the processor multiplies it natively, and fp32 elsewhere.
Precision fastest_precision();

/// The precision of a product with `weight` [O, I]. Narrow inputs are coordinates, which bf16
/// would blur for no gain, so they stay fp32.
inline Precision precision_for(const Tensor& weight) {
  constexpr int64_t kNarrowestFeatures = 16;
  return weight.size(1) < kNarrowestFeatures ? Precision::kFp32 : context().precision;
}

}  // namespace pointveil::nn
