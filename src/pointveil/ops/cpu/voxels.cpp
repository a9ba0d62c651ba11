#include <ATen/Parallel.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <vector>

#include "pointveil/ops/cpu/kernels.h"

namespace pointveil::ops::cpu {

Voxelisation distinct_keys(const Tensor& keys) {
  const auto unsorted = elements<int64_t>(keys);
  std::vector<hwy::K64V64> sorted(unsorted.size());
  for (size_t i = 0; i < unsorted.size(); ++i) {
    sorted[i].key = unsorted[i];
    sorted[i].value = i;
  }
  hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());

  const Voxelisation result{at::empty_like(keys), at::empty_like(keys)};
  const auto distinct = elements<int64_t>(result.keys);
  const auto rows = elements<int64_t>(result.rows);
  int64_t last = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    last += i > 0 && sorted[i].key != sorted[i - 1].key ? 1 : 0;
    distinct[last] = static_cast<int64_t>(sorted[i].key);
    rows[sorted[i].value] = last;
  }
  return {result.keys.narrow(0, 0, last + 1), result.rows};
}

/// The inputs in one (x, y) column of a window are adjacent in key order, and advance with the
/// output. So one cursor for each column passes through the inputs once.
Tensor window_rows(const Tensor& inputs, const Tensor& outputs, const Window& window) {
  const auto keys = elements<int64_t>(inputs);
  const auto output_keys = elements<int64_t>(outputs);
  const int64_t size = window.size;
  const int64_t volume = window.volume();
  Tensor result = at::full({outputs.size(0), volume}, -1, at::kInt);
  int32_t* const rows = result.data_ptr<int32_t>();

  constexpr int64_t kRowsInCache = 512;
  const int64_t blocks = (std::ssize(output_keys) + kRowsInCache - 1) / kRowsInCache;
  at::parallel_for(0, blocks * size * size, 4 * size * size, [&](int64_t from, int64_t to) {
    for (int64_t job = from; job < to; ++job) {
      const int64_t first = job / (size * size) * kRowsInCache;
      const int64_t column = job % (size * size);
      const int64_t shift = voxel_key(column / size - window.padding,
                                      column % size - window.padding, -window.padding);
      auto cursor = std::ranges::lower_bound(keys, output_keys[first] * window.stride + shift);
      for (int64_t out = first; out < std::min(first + kRowsInCache, std::ssize(output_keys));
           ++out) {
        const int64_t lowest = output_keys[out] * window.stride + shift;
        while (cursor != keys.end() && *cursor < lowest) ++cursor;
        for (auto key = cursor; key != keys.end() && *key < lowest + size; ++key) {
          rows[out * volume + column * size + *key - lowest] =
              static_cast<int32_t>(key - keys.begin());
        }
      }
    }
  });
  return result;
}

}  // namespace pointveil::ops::cpu
