#pragma once

#include "pointveil/nn/kernel_map.h"
#include "pointveil/nn/module.h"

namespace pointveil::nn {

/// Sparse 3D convolution: out[o] is the sum over kernel offsets p of x[map.rows()[o, p]] times
/// weight[p]. x [inputs, I] and weight [kernel volume, I, O] give [outputs, O]. The map makes it a
/// submanifold, strided or inverse convolution. It is always fp32.
Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map);

class SparseConv : public Module {
 public:
  SparseConv(int64_t kernel_volume, int64_t inputs, int64_t outputs, bool with_bias = false);
  Tensor operator()(const Tensor& x, const KernelMap& map) const;

  /// Zeroes the weights of these input channels.
  void zero_input_weights(const std::vector<int64_t>& inputs) const {
    weight_.detach().index_fill_(1, at::tensor(inputs, weight_.options().dtype(at::kLong)), 0);
  }

 private:
  void reset_parameters(Random& random) override;

  Tensor weight_, bias_;
};

}  // namespace pointveil::nn
