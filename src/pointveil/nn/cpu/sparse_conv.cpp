#include <torch/autograd.h>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/sparse_conv.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Both functions take one run of `count` (input, output) pairs. Rows are read and written in place,
// with no gather or scatter buffer.

/// out[to] += x[from] weight
void convolve_run(const int32_t* from, const int32_t* to, int64_t count, const float* x,
                  const float* weight, float* out, int64_t inputs, int64_t outputs) {
  SmallGemm{count,
            inputs,
            outputs,
            [=](int64_t pair, int64_t i) { return (x + from[pair] * inputs)[i]; },
            [=](int64_t i) { return weight + i * outputs; },
            [=](int64_t pair) { return out + to[pair] * outputs; }}
      .run</*Accumulate=*/true>();
}

/// grad_weight += x[from] transposed, times grad_out[to]
void weight_gradient_run(const int32_t* from, const int32_t* to, int64_t count, const float* x,
                         const float* grad_out, float* grad_weight, int64_t inputs,
                         int64_t outputs) {
  SmallGemm{inputs,
            count,
            outputs,
            [=](int64_t i, int64_t pair) { return (x + from[pair] * inputs)[i]; },
            [=](int64_t pair) { return grad_out + to[pair] * outputs; },
            [=](int64_t i) { return grad_weight + i * outputs; }}
      .run</*Accumulate=*/true>();
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(convolve_run);
HWY_EXPORT(weight_gradient_run);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kBlock = KernelMap::Pairs::kBlock;

/// Splits the map into `shards` sets of whole blocks, with about equally many pairs, and calls
/// `body(shard, first run, end run)` for each in parallel.
template <typename Body>
void for_each_shard(const KernelMap& map, int64_t shards, const Body& body) {
  const auto& starts = map.pairs().starts;
  const auto first_run = [&](int64_t shard) -> int64_t {
    if (shard == shards) return std::ssize(starts) - 1;
    const int64_t run =
        std::ranges::lower_bound(starts, starts.back() * shard / shards) - starts.begin();
    return (run + map.kernel_volume() / 2) / map.kernel_volume() * map.kernel_volume();
  };
  at::parallel_for(0, shards, 1, [&](int64_t begin, int64_t end) {
    for (int64_t shard = begin; shard < end; ++shard) {
      body(shard, first_run(shard), first_run(shard + 1));
    }
  });
}

int64_t shard_count(const KernelMap& map) {
  return std::min<int64_t>(at::get_num_threads(), (map.outputs() + kBlock - 1) / kBlock);
}

Tensor convolve(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  const KernelMap::Pairs& pairs = map.pairs();
  const int64_t kernel_volume = map.kernel_volume();
  const int64_t inputs = weight.size(1);
  const int64_t outputs = weight.size(2);
  Tensor result = at::empty({map.outputs(), outputs}, at::kFloat);
  for_each_shard(map, shard_count(map), [&](int64_t /*shard*/, int64_t first, int64_t last) {
    const float* const from = floats(x);
    const float* const weights = floats(weight);
    float* const out = floats(result);
    for (int64_t run = first; run < last; ++run) {
      if (const int64_t row = run / kernel_volume * kBlock; run % kernel_volume == 0) {
        std::fill_n(out + row * outputs, std::min(kBlock, map.outputs() - row) * outputs, 0.F);
      }
      const int64_t at = pairs.starts[run];
      HWY_DYNAMIC_DISPATCH(convolve_run)(
          pairs.inputs.data() + at, pairs.outputs.data() + at, pairs.starts[run + 1] - at, from,
          weights + run % kernel_volume * inputs * outputs, out, inputs, outputs);
    }
  });
  return result;
}

Tensor gradient_of_weight(const Tensor& x, const Tensor& grad_out, const KernelMap& map) {
  const KernelMap::Pairs& pairs = map.pairs();
  const int64_t kernel_volume = map.kernel_volume();
  const int64_t inputs = x.size(1);
  const int64_t outputs = grad_out.size(1);
  const Tensor sums = at::zeros({shard_count(map), kernel_volume, inputs, outputs}, at::kFloat);
  for_each_shard(map, sums.size(0), [&](int64_t shard, int64_t first, int64_t last) {
    const float* const from = floats(x);
    const float* const gradient = floats(grad_out);
    float* const sum = floats(sums) + shard * sums.stride(0);
    for (int64_t run = first; run < last; ++run) {
      const int64_t at = pairs.starts[run];
      if (at == pairs.starts[run + 1]) continue;
      HWY_DYNAMIC_DISPATCH(weight_gradient_run)(
          pairs.inputs.data() + at, pairs.outputs.data() + at, pairs.starts[run + 1] - at, from,
          gradient, sum + run % kernel_volume * inputs * outputs, inputs, outputs);
    }
  });
  return sums.sum(0);
}

struct SparseConv : torch::autograd::Function<SparseConv> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const KernelMap* map) {
    ctx->save_for_backward({x, weight});
    save(ctx, *map);
    return convolve(x, weight, *map);
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const auto map = saved<KernelMap>(ctx);
    const Tensor grad_out = gradients[0].contiguous();
    return {ctx->needs_input_grad(0)
                ? convolve(grad_out, tensors[1].transpose(1, 2).contiguous(), map.transposed())
                : Tensor(),
            gradient_of_weight(tensors[0], grad_out, map),
            {}};
  }
};

}  // namespace

Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  return SparseConv::apply(x, weight, &map);
}

}  // namespace pointveil::nn::cpu
#endif
