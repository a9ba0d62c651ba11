#pragma once

#include <ATen/ATen.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace pointveil {

using Tensor = at::Tensor;
using NamedTensors = std::map<std::string, Tensor>;

/// Returns a view of the elements of a contiguous CPU tensor. It is valid while the tensor lives.
template <typename T>
std::span<T> elements(const Tensor& tensor) {
  TORCH_INTERNAL_ASSERT(tensor.is_contiguous() && tensor.is_cpu());
  return {tensor.data_ptr<T>(), static_cast<size_t>(tensor.numel())};
}

/// Returns a view of the bytes of a contiguous CPU tensor of any type.
inline std::string_view bytes_in(const Tensor& tensor) {
  TORCH_INTERNAL_ASSERT(tensor.is_contiguous() && tensor.is_cpu());
  return {static_cast<const char*>(tensor.data_ptr()), tensor.nbytes()};
}

/// Returns whether float32 `values` hold no NaN or infinity. Small CPU tensors are the common case,
/// and there a loop costs a fraction of ATen's dispatch.
inline bool all_finite(const Tensor& values) {
  if (!values.is_cpu() || !values.is_contiguous()) return values.isfinite().all().item<bool>();
  int non_finite = 0;
  for (const float value : elements<float>(values)) non_finite |= std::isfinite(value) ? 0 : 1;
  return non_finite == 0;
}

/// Returns `values[index]` for `values` [R, ...], with the shape [*index.sizes(), ...].
inline Tensor gather_rows(const Tensor& values, const Tensor& index) {
  return values.index_select(0, index.flatten().to(values.device())).unflatten(0, index.sizes());
}

/// Segment reduction: returns the "max", "min" or "mean" of each segment of the rows of `values`.
/// Segment i runs from offsets[i] to offsets[i + 1], as in `Batch::offsets`.
inline Tensor reduce_segments(const Tensor& values, std::string_view reduction,
                              const Tensor& offsets) {
  return at::segment_reduce(values, reduction, /*lengths=*/{}, /*indices=*/{},
                            offsets.to(values.device()));
}

/// L2-normalises each row of `values` [R, C]. A row of zeros stays zero.
inline Tensor l2_normalise_rows(const Tensor& values) {
  return values / values.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12);
}

/// Pads the last dimension of `values` to `count` by repeating it cyclically.
inline Tensor repeat_to(const Tensor& values, int64_t count) {
  const int64_t length = values.size(-1);
  if (length == count) return values;
  return values.index_select(-1, at::arange(count, values.options().dtype(at::kLong)) % length);
}

}  // namespace pointveil
