#pragma once

#include <array>

#include "pointveil/nn/local_attention.h"
#include "pointveil/nn/local_problem.h"

namespace pointveil::nn {

/// A CPU or GPU kernel of `local_attention`. Its tensors are contiguous float32.
struct LocalKernel {
  using Operands = std::array<Tensor, 4>;  ///< q, k, v and tables, or their gradients

  void (*forward)(const LocalProblem&, const Tensor& out);
  /// `grad_logits` is scratch, as large as the problem's weights.
  Operands (*backward)(const LocalProblem&, const Operands& in, const Tensor& grad_out,
                       const Tensor& grad_logits);

  /// Runs `forward` as an autograd function whose backward pass is `backward`.
  Tensor operator()(const Operands& in, const Neighbourhood& neighbourhood, int64_t heads,
                    const Tensor& dropout_mask) const;

  static LocalOperands pointers_to(const Operands& tensors);
};

namespace cpu {
LocalKernel local_kernel();
}
namespace gpu {
LocalKernel local_kernel();
}

}  // namespace pointveil::nn
