#pragma once

#include <functional>
#include <vector>

#include "pointveil/core/context.h"

namespace pointveil::nn {

using Tensors = std::vector<Tensor>;

/// Gradient checkpointing (activation checkpointing): returns `layer(inputs)`, but saves only the
/// inputs, and runs the layer again in the backward pass with the same dropout masks. So `layer`
/// must capture by value all that it uses, and any tensor that needs a gradient must be a parameter
/// or among `inputs`.
Tensor recomputed(const Tensors& inputs, const std::function<Tensor(const Tensors&)>& layer);

/// Calls `recomputed` if `context().recompute` is set, and otherwise calls the layer directly.
template <typename Layer>
Tensor recomputable(const Tensors& inputs, const Layer& layer) {
  return context().recompute ? recomputed(inputs, layer) : layer(inputs);
}

template <typename Layer>
Tensor recomputable(const Tensor& input, const Layer& layer) {
  return context().recompute
             ? recomputed({input}, [layer](const Tensors& x) { return layer(x[0]); })
             : layer(input);
}

}  // namespace pointveil::nn
