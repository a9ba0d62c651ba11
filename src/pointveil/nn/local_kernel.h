#pragma once

#include <array>

#include "pointveil/nn/local_attention.h"
#include "pointveil/nn/local_problem.h"

namespace pointveil::nn {

/// A back end of `local_attention`. Its tensors are contiguous float32.
struct LocalKernel {
  using Operands = std::array<Tensor, 4>;  ///< q, k, v and tables, or their gradients

  void (*forward)(const LocalProblem&, const Tensor& out);
  /// `of_logits` is scratch, as large as the problem's weights.
  Operands (*backward)(const LocalProblem&, const Operands& in, const Tensor& of_out,
                       const Tensor& of_logits);

  /// Joins the two for autograd.
  Tensor operator()(const Operands& in, const Neighbourhood& around, int64_t heads,
                    const Tensor& kept) const;

  static LocalOperands pointers_to(const Operands& tensors);
};

namespace cpu {
LocalKernel local_kernel();
}
namespace gpu {
LocalKernel local_kernel();
}

}  // namespace pointveil::nn
