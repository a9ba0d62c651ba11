#pragma once

#include "pointveil/nn/layers.h"
#include "pointveil/nn/recompute.h"
#include "pointveil/nn/sparse_conv.h"

namespace pointveil {

/// The batch norm hyperparameters of SparseConvNet.
inline constexpr nn::NormOptions kSparseNorm{.epsilon = 1e-4, .momentum = 0.1};

/// A pre-activation convolution: batch norm, ReLU, then the sparse convolution.
class SparseConvUnit : public nn::Module {
 public:
  SparseConvUnit(int64_t kernel_volume, int64_t inputs, int64_t outputs)
      : norm_relu_(add<nn::BatchNorm>("norm", inputs, nn::Activation::kRelu, kSparseNorm)),
        conv_(add<nn::SparseConv>("conv", kernel_volume, inputs, outputs)) {}

  Tensor operator()(const Tensor& x, const nn::KernelMap& map) const {
    return nn::recomputable(x,
                            [this, map](const Tensor& in) { return conv_(norm_relu_(in), map); });
  }

 private:
  nn::BatchNorm& norm_relu_;
  nn::SparseConv& conv_;
};

}  // namespace pointveil
