#pragma once

#include "pointveil/nn/layers.h"
#include "pointveil/nn/recompute.h"
#include "pointveil/nn/sparse_conv.h"

namespace pointveil::nn {

/// A sparse convolution, followed by batch norm and an activation.
class ConvUnit : public Module {
 public:
  ConvUnit(int64_t kernel_volume, int64_t inputs, int64_t outputs, bool with_bias,
           Activation activation, double momentum)
      : conv_(add<SparseConv>("conv", kernel_volume, inputs, outputs, with_bias)),
        norm_(add<BatchNorm>("norm", outputs, activation, NormOptions{1e-3, momentum})) {}

  Tensor operator()(const Tensor& x, const KernelMap& map) const {
    return recomputable(x, [this, map](const Tensor& in) { return norm_(conv_(in, map)); });
  }

  const SparseConv& conv() const { return conv_; }

 private:
  SparseConv& conv_;
  BatchNorm& norm_;
};

}  // namespace pointveil::nn
