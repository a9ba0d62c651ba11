#include "pointveil/nn/recompute.h"

#include <torch/utils.h>

#include <optional>

#include "pointveil/nn/saved.h"

namespace pointveil::nn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Recomputed : torch::autograd::Function<Recomputed> {
  struct Replay {
    std::function<Tensor(const Tensors&)> layer;
    Context context;
    std::optional<Random> dropout;  ///< the stream's state before the forward pass
  };

  /// `dummy` requires a gradient, so that the parameters get theirs even if no input requires one.
  static Tensor forward(AutogradContext* ctx, at::TensorList inputs, const Tensor& /*dummy*/,
                        const Replay* replay) {
    ctx->save_for_backward(inputs.vec());
    save(ctx, *replay);
    return replay->layer(inputs.vec());
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    auto replay = saved<Replay>(ctx);
    replay.context.dropout = replay.dropout ? &*replay.dropout : nullptr;
    replay.context.recompute = false;
    replay.context.replaying = true;
    const ContextScope scope(replay.context);
    const torch::AutoGradMode with_gradients(true);

    Tensors inputs = ctx->get_saved_variables();
    for (Tensor& input : inputs) input = input.detach().requires_grad_(input.requires_grad());
    replay.layer(inputs).backward(gradients[0]);
    variable_list grad_inputs(inputs.size() + 2);
    for (size_t i = 0; i < inputs.size(); ++i) grad_inputs[i] = inputs[i].grad();
    return grad_inputs;
  }
};

}  // namespace

Tensor recomputed(const Tensors& inputs, const std::function<Tensor(const Tensors&)>& layer) {
  if (!torch::GradMode::is_enabled()) return layer(inputs);
  Recomputed::Replay replay{layer, context()};
  if (context().dropout != nullptr) replay.dropout = *context().dropout;
  return Recomputed::apply(at::TensorList(inputs), at::empty({0}).requires_grad_(), &replay);
}

}  // namespace pointveil::nn
