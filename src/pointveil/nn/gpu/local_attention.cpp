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
                                   const Tensor& of_out, const Tensor& of_logits) {
  LocalKernel::Operands of{at::zeros_like(in[0]), at::zeros_like(in[1]), at::zeros_like(in[2]),
                           at::zeros_like(in[3])};
  ops::gpu::for_each_thread(
      of_out.device(), problem.queries * problem.heads,
      AttendingBackward{problem, of_out.data_ptr<float>(), of_logits.data_ptr<float>(),
                        LocalKernel::pointers_to(of)});
  return of;
}

}  // namespace

LocalKernel local_kernel() { return {run_forward, run_backward}; }

}  // namespace pointveil::nn::gpu
