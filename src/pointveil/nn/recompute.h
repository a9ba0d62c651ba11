#pragma once

#include <functional>
#include <vector>

#include "pointveil/core/context.h"

namespace pointveil::nn {

using Tensors = std::vector<Tensor>;

/// `layer(inputs)`, which keeps only its inputs for the backward pass and runs again there, with
/// the same dropout. So `layer` must hold by value all that it uses, and any tensor that needs a
/// gradient must be a parameter or among `inputs`.
Tensor recomputed(const Tensors& inputs, const std::function<Tensor(const Tensors&)>& layer);

/// The same where the context asks for it, and otherwise a plain call.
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
