#include <torch/autograd.h>

#include "pointveil/core/error.h"
#include "pointveil/nn/cpu/gemm.h"
#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/precision.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/pooling.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// Finds each channel's maximum over k `rows` of x, and its argmax among the k. NaN propagates, as
/// it does in ATen.
void max_of_rows(const float* x, const int64_t* rows, int64_t k, int64_t width, float* maximum,
                 int32_t* argmax) {
  for_each_vector(width, [=](int64_t c, int64_t n) {
    Floats best = load(x + rows[0] * width + c, n);
    Ints best_index = splat_index(0);
    auto has_nan = hn::IsNaN(best);
    for (int64_t j = 1; j < k; ++j) {
      const Floats value = load(x + rows[j] * width + c, n);
      best_index = hn::IfThenElse(hn::RebindMask(kI, value > best), splat_index(j), best_index);
      best = hn::Max(best, value);
      has_nan = hn::Or(has_nan, hn::IsNaN(value));
    }
    store(hn::IfThenElse(has_nan, hn::NaN(kF), best), maximum + c, n);
    hn::StoreN(best_index, kI, argmax + c, n);
  });
}

/// out = the sum over i < count of scales[i] * (the row of `matrix` that starts at starts[i]).
void combine_rows(const float* matrix, const int64_t* starts, const float* scales, int64_t count,
                  int64_t width, float* out, bool accumulate) {
  constexpr int64_t kAccumulators = 4;  // independent sums, to hide the latency of each
  int64_t c = 0;
  for (; c + kAccumulators * kLanes <= width; c += kAccumulators * kLanes) {
    Floats
        sums[kAccumulators];  // NOLINT(*-c-arrays): std::array would drop the vector's attributes
    for (int64_t v = 0; v < kAccumulators; ++v)
      sums[v] = accumulate ? load(out + c + v * kLanes) : splat(0);
    for (int64_t i = 0; i < count; ++i) {
      for (int64_t v = 0; v < kAccumulators; ++v) {
        sums[v] = hn::MulAdd(splat(scales[i]), load(matrix + starts[i] + c + v * kLanes), sums[v]);
      }
    }
    for (int64_t v = 0; v < kAccumulators; ++v) store(sums[v], out + c + v * kLanes);
  }
  for_each_vector(width - c, [=](int64_t rest, int64_t n) {
    Floats sum = accumulate ? load(out + c + rest, n) : splat(0);
    for (int64_t i = 0; i < count; ++i) {
      sum = hn::MulAdd(splat(scales[i]), load(matrix + starts[i] + c + rest, n), sum);
    }
    store(sum, out + c + rest, n);
  });
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(max_of_rows);
HWY_EXPORT(combine_rows);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Fills `maxima` and `argmaxes` (int32), both [G, C], from x [R, C] and groups [G, k].
void pool(const Tensor& x, const Tensor& groups, const Tensor& maxima, const Tensor& argmaxes) {
  const int64_t k = groups.size(1);
  const int64_t width = x.size(1);
  parallel_rows(maxima.size(0), k * width, [&](int64_t begin, int64_t end) {
    for (int64_t g = begin; g < end; ++g) {
      HWY_DYNAMIC_DISPATCH(max_of_rows)(floats(x), groups.data_ptr<int64_t>() + g * k, k, width,
                                        floats(maxima) + g * width,
                                        argmaxes.data_ptr<int32_t>() + g * width);
    }
  });
}

struct GroupMax : torch::autograd::Function<GroupMax> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& groups) {
    for (const int64_t row : elements<int64_t>(groups)) {
      if (row < 0 || row >= x.size(0))
        throw Error("group_max: groups name row {}, but x has {} rows", row, x.size(0));
    }
    Tensor maxima = at::empty({groups.size(0), x.size(1)}, at::kFloat);
    const Tensor argmaxes = at::empty(maxima.sizes(), at::kInt);
    pool(x, groups, maxima, argmaxes);
    ctx->save_for_backward({groups, argmaxes});
    save(ctx, x.size(0));
    return maxima;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor rows = tensors[0].gather(1, tensors[1].to(at::kLong));
    Tensor grad_x = at::zeros({saved<int64_t>(ctx), rows.size(1)}, at::kFloat);
    return {grad_x.scatter_add_(0, rows, gradients[0]), {}};
  }
};

/// A linear layer fused with max pooling. Only the argmax row of a group gets a channel's gradient,
/// so both backward GEMMs have 1/k of the terms of a dense one.
struct LinearMax : torch::autograd::Function<LinearMax> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight) {
    const Precision precision = precision_for(weight);
    const Tensor weight_t = weight.detach().t();
    const int64_t k = x.size(1);
    const int64_t outputs = weight.size(0);
    Tensor maxima = at::empty({x.size(0), outputs}, at::kFloat);
    const Tensor argmaxes = at::empty(maxima.sizes(), at::kInt);

    // A few groups at a time, so that the GEMM's output is pooled while it is still in the cache.
    constexpr int64_t kFloatsInCache = 1 << 17;
    const int64_t chunk = std::clamp<int64_t>(kFloatsInCache / (k * outputs), 1, x.size(0));
    const Tensor groups = at::arange(chunk * k).view({chunk, k});
    const Tensor rows = x.detach();
    parallel_rows(x.size(0), k * outputs, [&](int64_t begin, int64_t end) {
      for (int64_t g = begin; g < end; g += chunk) {
        const auto chunk_of = [&](const Tensor& tensor) {
          return tensor.slice(0, g, std::min(end, g + chunk));
        };
        pool(gemm(chunk_of(rows).flatten(0, 1), weight_t, precision), groups, chunk_of(maxima),
             chunk_of(argmaxes));
      }
    });
    ctx->save_for_backward({x, weight, argmaxes});
    return maxima;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor gradient = gradients[0].contiguous();
    return {gradient_of_x(gradient, tensors[2], tensors[1], tensors[0].size(1)),
            gradient_of_weight(gradient, tensors[2], tensors[0])};
  }

  /// Each row of x sums the weights of the channels for which it is the argmax.
  static Tensor gradient_of_x(const Tensor& gradient, const Tensor& argmaxes, const Tensor& weight,
                              int64_t k) {
    const int64_t outputs = weight.size(0);
    const int64_t inputs = weight.size(1);
    Tensor grad_x = at::empty({gradient.size(0), k, inputs}, at::kFloat);
    parallel_rows(gradient.size(0), outputs * inputs, [&](int64_t begin, int64_t end) {
      std::vector<int64_t> counts(k);
      std::vector<int64_t> starts(k * outputs);
      std::vector<float> scales(k * outputs);
      for (int64_t g = begin; g < end; ++g) {
        const int32_t* argmax = argmaxes.data_ptr<int32_t>() + g * outputs;
        const float* scale = floats(gradient) + g * outputs;
        std::ranges::fill(counts, 0);
        for (int64_t o = 0; o < outputs; ++o) {
          const int64_t slot = argmax[o] * outputs + counts[argmax[o]]++;
          starts[slot] = o * inputs;
          scales[slot] = scale[o];
        }
        const float* matrix = floats(weight);
        float* out = floats(grad_x) + g * k * inputs;
        for (int64_t j = 0; j < k; ++j) {
          HWY_DYNAMIC_DISPATCH(combine_rows)(matrix, &starts[j * outputs], &scales[j * outputs],
                                             counts[j], inputs, out + j * inputs, false);
        }
      }
    });
    return grad_x;
  }

  /// Each channel's weights sum that channel's argmax rows.
  static Tensor gradient_of_weight(const Tensor& gradient, const Tensor& argmaxes,
                                   const Tensor& x) {
    const int64_t groups = x.size(0);
    const int64_t k = x.size(1);
    const int64_t inputs = x.size(2);
    const int64_t outputs = gradient.size(1);
    constexpr int64_t kFloatsInCache = 1 << 16;
    const int64_t chunk = std::max<int64_t>(1, kFloatsInCache / (k * inputs));
    Tensor grad_weight = at::empty({outputs, inputs}, at::kFloat);
    parallel_rows(outputs, groups * inputs, [&](int64_t begin, int64_t end) {
      const int32_t* argmax = argmaxes.data_ptr<int32_t>();
      const float* scale = floats(gradient);
      const float* matrix = floats(x);
      float* out = floats(grad_weight);
      std::vector<int64_t> starts(chunk);
      std::vector<float> scales(chunk);
      for (int64_t first = 0; first < groups; first += chunk) {
        const int64_t count = std::min(chunk, groups - first);
        for (int64_t o = begin; o < end; ++o) {
          for (int64_t g = first; g < first + count; ++g) {
            starts[g - first] = (g * k + argmax[g * outputs + o]) * inputs;
            scales[g - first] = scale[g * outputs + o];
          }
          HWY_DYNAMIC_DISPATCH(combine_rows)(matrix, starts.data(), scales.data(), count, inputs,
                                             out + o * inputs, first > 0);
        }
      }
    });
    return grad_weight;
  }
};

}  // namespace

Tensor linear_max(const Tensor& x, const Tensor& weight) {
  return LinearMax::apply(x, weight.contiguous());
}

Tensor group_max(const Tensor& x, const Tensor& groups) { return GroupMax::apply(x, groups); }

}  // namespace pointveil::nn::cpu
#endif
