#pragma once

#include "pointveil/nn/functional.h"

namespace pointveil::nn::cpu {

/// A batch norm's input as its kernels see it. y = activation((x - mean) * scale + bias).
struct NormRows {
  const float* x;             ///< [R, width]
  const float* multiplicity;  ///< [R], or null
  int64_t width;
  Activation activation;
  const float* mean;  ///< these three are [width]
  const float* scale;
  const float* bias;
};

}  // namespace pointveil::nn::cpu
