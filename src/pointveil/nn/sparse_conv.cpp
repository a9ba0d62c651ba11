#include "pointveil/nn/sparse_conv.h"

#include <cmath>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/nn/cpu/kernels.h"

namespace pointveil::nn {

Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  if (x.dim() != 2 || weight.dim() != 3 || x.size(0) != map.inputs() ||
      weight.size(0) != map.places() || weight.size(1) != x.size(1)) {
    throw Error("sparse_conv: x {} and weight {} do not fit a map of {} inputs and {} places",
                x.sizes(), weight.sizes(), map.inputs(), map.places());
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return cpu::sparse_conv(x.contiguous(), weight.contiguous(), map);
  }
  Tensor out = at::zeros({map.outputs(), weight.size(2)}, x.options());
  for (int64_t place = 0; place < map.places(); ++place) {
    const Tensor rows = map.rows().select(1, place);
    const Tensor readers = rows.ge(0).nonzero().flatten();
    out.index_add_(0, readers, x.index_select(0, rows.index_select(0, readers)).mm(weight[place]));
  }
  return out;
}

SparseConv::SparseConv(int64_t places, int64_t inputs, int64_t outputs, bool with_bias)
    : weight_(register_parameter("weight", at::zeros({places, inputs, outputs}))),
      bias_(with_bias ? register_parameter("bias", at::zeros({outputs})) : Tensor()) {}

void SparseConv::draw(Random& random) {
  const double bound = 1 / std::sqrt(static_cast<double>(weight_.size(0) * weight_.size(1)));
  weight_.uniform_(-bound, bound, random.generator());
}

Tensor SparseConv::operator()(const Tensor& x, const KernelMap& map) const {
  const Tensor out = sparse_conv(x, weight_, map);
  return bias_.defined() ? out + bias_ : out;
}

}  // namespace pointveil::nn
