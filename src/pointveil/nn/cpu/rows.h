#pragma once

#include <ATen/Parallel.h>

#include <algorithm>

#include "pointveil/core/tensor.h"

namespace pointveil::nn::cpu {

/// Returns the tensor's data, or null if it is undefined.
inline float* floats(const Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr<float>() : nullptr;
}

/// Calls `body(begin, end)` in parallel over `rows` rows of `width` floats, or serially if they are
/// few.
template <typename Body>
void parallel_rows(int64_t rows, int64_t width, const Body& body) {
  constexpr int64_t kMinFloatsPerThread = 8192;
  at::parallel_for(0, rows, 1 + kMinFloatsPerThread / width, body);
}

/// Reduces over rows, to float64 [sums, width]. `body(begin, end, out)` adds a short run of rows to
/// the zeroed floats `out` [sums, width]. The runs are added in float64 and in a fixed order, so
/// the result is accurate and does not depend on the number of threads.
template <typename Body>
Tensor sum_over_rows(int64_t rows, int64_t sums, int64_t width, const Body& body) {
  constexpr int64_t kRun = 64;
  const int64_t runs = (rows + kRun - 1) / kRun;
  const int64_t size = sums * width;
  const Tensor partial = at::empty({runs, size}, at::kFloat);
  float* const parts = floats(partial);
  parallel_rows(runs, kRun * width, [&](int64_t first, int64_t last) {
    for (int64_t run = first; run < last; ++run) {
      std::fill_n(parts + run * size, size, 0.F);
      body(run * kRun, std::min(rows, (run + 1) * kRun), parts + run * size);
    }
  });
  Tensor total = at::zeros({sums, width}, at::kDouble);
  double* const totals = total.data_ptr<double>();
  for (int64_t run = 0; run < runs; ++run) {
    for (int64_t i = 0; i < size; ++i) totals[i] += parts[run * size + i];
  }
  return total;
}

}  // namespace pointveil::nn::cpu
