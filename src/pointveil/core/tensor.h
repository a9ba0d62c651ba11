#pragma once

#include <ATen/ATen.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace pointveil {

using Tensor = at::Tensor;
using NamedTensors = std::map<std::string, Tensor>;

/// The elements of a contiguous CPU tensor. Valid while the tensor lives.
template <typename T>
std::span<T> elements(const Tensor& tensor) {
  TORCH_INTERNAL_ASSERT(tensor.is_contiguous() && tensor.is_cpu());
  return {tensor.data_ptr<T>(), static_cast<size_t>(tensor.numel())};
}

/// The rows of `values` [R, ...] that `index` names, shaped [*index.sizes(), ...].
inline Tensor gather_rows(const Tensor& values, const Tensor& index) {
  return values.index_select(0, index.flatten()).unflatten(0, index.sizes());
}

/// Lengthens the last dimension of `values` to `count` by repeating it from its start.
inline Tensor repeat_to(const Tensor& values, int64_t count) {
  const int64_t length = values.size(-1);
  if (length == count) return values;
  return values.index_select(-1, at::arange(count, values.options().dtype(at::kLong)) % length);
}

}  // namespace pointveil
