#pragma once

#include "pointveil/core/context.h"

namespace pointveil::nn {

/// Returns bf16 (mixed precision) if the CPU has bf16 instructions, and otherwise fp32.
Precision fastest_precision();

/// Returns the precision of a matrix multiplication with `weight` [O, I]. Narrow inputs are usually
/// coordinates, which bf16 would round for no gain in speed, so they stay fp32.
inline Precision precision_for(const Tensor& weight) {
  constexpr int64_t kMinFeatureWidth = 16;
  return weight.size(1) < kMinFeatureWidth ? Precision::kFp32 : context().precision;
}

}  // namespace pointveil::nn
