#include "pointveil/nn/kernel_map.h"

#include <ATen/Parallel.h>

#include <numeric>

#include "pointveil/core/error.h"

namespace pointveil::nn {
namespace {

Tensor transposed_rows(const Tensor& rows, int64_t inputs) {
  const Tensor cpu_rows = rows.cpu();
  const int64_t kernel_volume = rows.size(1);
  // An extra row 0 absorbs the writes for missing inputs (-1), which saves a branch.
  const Tensor result = at::full({inputs + 1, kernel_volume}, -1, at::kInt);
  const int32_t* from = cpu_rows.data_ptr<int32_t>();
  int32_t* const to = result.data_ptr<int32_t>();
  for (int32_t output = 0; output < rows.size(0); ++output) {
    for (int64_t offset = 0; offset < kernel_volume; ++offset)
      to[(*from++ + 1) * kernel_volume + offset] = output;
  }
  return result.slice(0, 1).to(rows.device());
}

KernelMap::Pairs pairs_of(const Tensor& rows) {
  constexpr int64_t kBlock = KernelMap::Pairs::kBlock;
  const int32_t* const table = rows.data_ptr<int32_t>();
  const int64_t outputs = rows.size(0);
  const int64_t kernel_volume = rows.size(1);
  const int64_t blocks = (outputs + kBlock - 1) / kBlock;

  KernelMap::Pairs pairs{.starts = std::vector<int64_t>(blocks * kernel_volume + 1)};
  at::parallel_for(0, blocks, 8, [&](int64_t first, int64_t last) {
    for (int64_t row = first * kBlock; row < std::min(outputs, last * kBlock); ++row) {
      int64_t* const counts = &pairs.starts[row / kBlock * kernel_volume + 1];
      for (int64_t offset = 0; offset < kernel_volume; ++offset) {
        counts[offset] += table[row * kernel_volume + offset] >= 0 ? 1 : 0;
      }
    }
  });
  std::partial_sum(pairs.starts.begin(), pairs.starts.end(), pairs.starts.begin());
  pairs.inputs.resize(pairs.starts.back());
  pairs.outputs.resize(pairs.starts.back());
  at::parallel_for(0, blocks * kernel_volume, 8 * kernel_volume, [&](int64_t first, int64_t last) {
    for (int64_t run = first; run < last; ++run) {
      // Every row is written, and a missing one is then overwritten by the next.
      int64_t row = run / kernel_volume * kBlock;
      const int32_t* input = table + row * kernel_volume + run % kernel_volume;
      for (int64_t at = pairs.starts[run], end = pairs.starts[run + 1]; at < end;
           input += kernel_volume) {
        pairs.inputs[at] = *input;
        pairs.outputs[at] = static_cast<int32_t>(row++);
        at += *input >= 0 ? 1 : 0;
      }
    }
  });
  return pairs;
}

}  // namespace

KernelMap::KernelMap(const Tensor& rows, int64_t inputs) : inputs_(inputs) {
  if (rows.dim() != 2 || rows.scalar_type() != at::kInt || rows.numel() == 0 ||
      rows.min().item<int64_t>() < -1 || rows.max().item<int64_t>() >= inputs) {
    throw Error(
        "a kernel map must be int32 [outputs, kernel volume], with values from -1 to below {}",
        inputs);
  }
  std::call_once(forward_->has_rows, [&] { forward_->rows = rows.contiguous(); });
}

const KernelMap::Pairs& KernelMap::pairs() const {
  std::call_once(forward_->has_pairs, [&] { forward_->pairs = pairs_of(rows()); });
  return forward_->pairs;
}

KernelMap KernelMap::transposed() const {
  std::call_once(backward_->has_rows, [&] { backward_->rows = transposed_rows(rows(), inputs_); });
  KernelMap other = *this;
  other.inputs_ = outputs();
  std::swap(other.forward_, other.backward_);
  return other;
}

}  // namespace pointveil::nn
