#include "pointveil/nn/sparse_conv.h"

#include <cmath>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/recompute.h"

namespace pointveil::nn {
namespace {

/// im2col: gathers each output's whole window and does one GEMM, for a chunk of outputs at a time.
Tensor reference_convolution(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  constexpr int64_t kValuesPerChunk = 1 << 26;
  const int64_t step = std::max<int64_t>(1, kValuesPerChunk / (map.kernel_volume() * x.size(1)));
  Tensors parts;
  for (const Tensor& rows : map.rows().split(step)) {
    parts.push_back(recomputed({x, weight}, [rows](const Tensors& in) {
      const Tensor padded = at::constant_pad_nd(in[0], {0, 0, 1, 0});
      return at::embedding(padded, rows + 1, /*padding_idx=*/0).flatten(1).mm(in[1].flatten(0, 1));
    }));
  }
  return at::cat(parts);
}

}  // namespace

Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  if (x.dim() != 2 || weight.dim() != 3 || x.size(0) != map.inputs() ||
      weight.size(0) != map.kernel_volume() || weight.size(1) != x.size(1)) {
    throw Error(
        "sparse_conv: x {} and weight {} do not fit a map of {} inputs and {} kernel offsets",
        x.sizes(), weight.sizes(), map.inputs(), map.kernel_volume());
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return cpu::sparse_conv(x.contiguous(), weight.contiguous(), map);
  }
  return reference_convolution(x, weight, map);
}

SparseConv::SparseConv(int64_t kernel_volume, int64_t inputs, int64_t outputs, bool with_bias)
    : weight_(register_parameter("weight", at::zeros({kernel_volume, inputs, outputs}))),
      bias_(with_bias ? register_parameter("bias", at::zeros({outputs})) : Tensor()) {}

void SparseConv::reset_parameters(Random& random) {
  const double bound = 1 / std::sqrt(static_cast<double>(weight_.size(0) * weight_.size(1)));
  weight_.uniform_(-bound, bound, random.generator());
}

Tensor SparseConv::operator()(const Tensor& x, const KernelMap& map) const {
  const Tensor out = sparse_conv(x, weight_, map);
  return bias_.defined() ? out + bias_ : out;
}

}  // namespace pointveil::nn
