#include "pointveil/nn/gpu/programs.h"
#include "pointveil/nn/local_kernel.h"
#include "pointveil/ops/gpu/device.h"

namespace pointveil::nn::gpu {
namespace {

void run_forward(const LocalProblem& problem, const Tensor& out) {
  ops::gpu::for_each_thread(out.device(), problem.queries * problem.heads,
                            Attending{problem, out.zero_().data_ptr<float>()});
}

LocalKernel::Operands run_backward(const LocalProblem& problem, const LocalKernel::Operands& in,
                                   const Tensor& grad_out, const Tensor& grad_logits) {
  LocalKernel::Operands grads{at::zeros_like(in[0]), at::zeros_like(in[1]), at::zeros_like(in[2]),
                              at::zeros_like(in[3])};
  ops::gpu::for_each_thread(
      grad_out.device(), problem.queries * problem.heads,
      AttendingBackward{problem, grad_out.data_ptr<float>(), grad_logits.data_ptr<float>(),
                        LocalKernel::pointers_to(grads)});
  return grads;
}

}  // namespace

LocalKernel local_kernel() { return {run_forward, run_backward}; }

}  // namespace pointveil::nn::gpu
