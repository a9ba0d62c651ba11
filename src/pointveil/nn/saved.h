#pragma once

#include <torch/autograd.h>

#include <utility>

// Saves a value that is not a tensor in an autograd function's forward pass, for its backward pass.
// That may run on another thread, and so cannot read `context()`. Tensors go through
// `save_for_backward`.

namespace pointveil::nn {

template <typename T>
struct SavedValue : torch::CustomClassHolder {
  explicit SavedValue(T given) : value(std::move(given)) {}
  T value;
};

template <typename T>
void save(torch::autograd::AutogradContext* ctx, T value) {
  ctx->saved_data["value"] =
      c10::IValue::make_capsule(c10::make_intrusive<SavedValue<T>>(std::move(value)));
}

template <typename T>
T saved(torch::autograd::AutogradContext* ctx) {
  return dynamic_cast<SavedValue<T>&>(*ctx->saved_data.at("value").toCapsule()).value;
}

}  // namespace pointveil::nn
