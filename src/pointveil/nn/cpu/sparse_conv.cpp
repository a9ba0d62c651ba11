#include <torch/autograd.h>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/sparse_conv.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/small_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Both take one run of `count` pairs. Rows are read and written where they lie, never gathered.

/// out[to] += x[from] weight
void convolve_run(const int32_t* from, const int32_t* to, int64_t count, const float* x,
                  const float* weight, float* out, int64_t inputs, int64_t outputs) {
  SmallProduct{count,
               inputs,
               outputs,
               [=](int64_t pair, int64_t i) { return (x + from[pair] * inputs)[i]; },
               [=](int64_t i) { return weight + i * outputs; },
               [=](int64_t pair) { return out + to[pair] * outputs; }}
      .run</*Accumulate=*/true>();
}

/// of_weight += x[from] transposed, times of_out[to]
void correlate_run(const int32_t* from, const int32_t* to, int64_t count, const float* x,
                   const float* of_out, float* of_weight, int64_t inputs, int64_t outputs) {
  SmallProduct{inputs,
               count,
               outputs,
               [=](int64_t i, int64_t pair) { return (x + from[pair] * inputs)[i]; },
               [=](int64_t pair) { return of_out + to[pair] * outputs; },
               [=](int64_t i) { return of_weight + i * outputs; }}
      .run</*Accumulate=*/true>();
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(convolve_run);
HWY_EXPORT(correlate_run);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kBlock = KernelMap::Pairs::kBlock;

/// Calls `body(share, first run, last run)` for `shares` sets of whole blocks, each with about as
/// many pairs, on as many threads.
template <typename Body>
void for_each_share(const KernelMap& map, int64_t shares, const Body& body) {
  const auto& starts = map.pairs().starts;
  const auto first_run = [&](int64_t share) -> int64_t {
    if (share == shares) return std::ssize(starts) - 1;
    const int64_t run =
        std::ranges::lower_bound(starts, starts.back() * share / shares) - starts.begin();
    return (run + map.places() / 2) / map.places() * map.places();
  };
  at::parallel_for(0, shares, 1, [&](int64_t begin, int64_t end) {
    for (int64_t share = begin; share < end; ++share) {
      body(share, first_run(share), first_run(share + 1));
    }
  });
}

int64_t shares_for(const KernelMap& map) {
  return std::min<int64_t>(at::get_num_threads(), (map.outputs() + kBlock - 1) / kBlock);
}

Tensor convolve(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  const KernelMap::Pairs& pairs = map.pairs();
  const int64_t places = map.places();
  const int64_t inputs = weight.size(1);
  const int64_t outputs = weight.size(2);
  Tensor result = at::empty({map.outputs(), outputs}, at::kFloat);
  for_each_share(map, shares_for(map), [&](int64_t /*share*/, int64_t first, int64_t last) {
    const float* const from = floats(x);
    const float* const weights = floats(weight);
    float* const out = floats(result);
    for (int64_t run = first; run < last; ++run) {
      if (const int64_t row = run / places * kBlock; run % places == 0) {
        std::fill_n(out + row * outputs, std::min(kBlock, map.outputs() - row) * outputs, 0.F);
      }
      const int64_t at = pairs.starts[run];
      HWY_DYNAMIC_DISPATCH(convolve_run)(
          pairs.inputs.data() + at, pairs.outputs.data() + at, pairs.starts[run + 1] - at, from,
          weights + run % places * inputs * outputs, out, inputs, outputs);
    }
  });
  return result;
}

Tensor gradient_of_weight(const Tensor& x, const Tensor& of_out, const KernelMap& map) {
  const KernelMap::Pairs& pairs = map.pairs();
  const int64_t places = map.places();
  const int64_t inputs = x.size(1);
  const int64_t outputs = of_out.size(1);
  const Tensor sums = at::zeros({shares_for(map), places, inputs, outputs}, at::kFloat);
  for_each_share(map, sums.size(0), [&](int64_t share, int64_t first, int64_t last) {
    const float* const from = floats(x);
    const float* const gradient = floats(of_out);
    float* const sum = floats(sums) + share * sums.stride(0);
    for (int64_t run = first; run < last; ++run) {
      const int64_t at = pairs.starts[run];
      if (at == pairs.starts[run + 1]) continue;
      HWY_DYNAMIC_DISPATCH(correlate_run)(pairs.inputs.data() + at, pairs.outputs.data() + at,
                                          pairs.starts[run + 1] - at, from, gradient,
                                          sum + run % places * inputs * outputs, inputs, outputs);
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
    const auto kept = ctx->get_saved_variables();
    const auto map = saved<KernelMap>(ctx);
    const Tensor of_out = gradients[0].contiguous();
    return {ctx->needs_input_grad(0)
                ? convolve(of_out, kept[1].transpose(1, 2).contiguous(), map.transposed())
                : Tensor(),
            gradient_of_weight(kept[0], of_out, map),
            {}};
  }
};

}  // namespace

Tensor sparse_conv(const Tensor& x, const Tensor& weight, const KernelMap& map) {
  return SparseConv::apply(x, weight, &map);
}

}  // namespace pointveil::nn::cpu
#endif
