#include "pointveil/nn/norm_statistics.h"

#include <torch/autograd.h>
#include <torch/utils.h>

#include "pointveil/core/context.h"
#include "pointveil/nn/saved.h"

namespace pointveil::nn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// A differentiable all-reduce. Every rank's loss depends on the sum, so the backward pass is an
/// all-reduce too.
struct AllReduce : torch::autograd::Function<AllReduce> {
  static Tensor summed(Collective* collective, const Tensor& values) {
    Tensor total = values.clone(at::MemoryFormat::Contiguous);
    collective->sum(total);
    return total;
  }

  static Tensor forward(AutogradContext* ctx, const Tensor& values) {
    save(ctx, context().collective);
    return summed(context().collective, values);
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    return {summed(saved<Collective*>(ctx), gradients[0])};
  }
};

}  // namespace

Statistics Statistics::of_batch(const Tensor& moments, const NormState& state) {
  const auto totals = AllReduce::apply(moments).unbind();
  const Tensor count = totals[0].clamp_min(1);
  const Tensor mean = totals[1] / count;
  const Tensor variance = (totals[2] / count - mean.square()).clamp_min(0);
  if (context().replaying) return {mean, variance, count};

  const torch::NoGradGuard no_grad;
  const Tensor unbiased = variance * count / (count - 1).clamp_min(1);
  state.running_mean.lerp_(mean.type_as(state.running_mean), state.options.momentum);
  state.running_var.lerp_(unbiased.type_as(state.running_var), state.options.momentum);
  return {mean, variance, count};
}

}  // namespace pointveil::nn
