#include <torch/autograd.h>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/product.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/precision.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/linear.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/activations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// x becomes GELU(x + bias). `slope`, unless null, takes the derivative.
void add_bias_and_gelu(float* x, const float* bias, float* slope, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows * width; row += width) {
    for_each_vector(width, [=](int64_t c, int64_t n) {
      const ValueAndSlope result = gelu(load(x + row + c, n) + load(bias + c, n));
      store(result.value, x + row + c, n);
      if (slope != nullptr) store(result.slope, slope + row + c, n);
    });
  }
}

/// Adds the rows of x to `sum`.
void add_rows(const float* x, float* sum, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows * width; row += width) {
    for_each_vector(width, [=](int64_t c, int64_t n) {
      store(load(sum + c, n) + load(x + row + c, n), sum + c, n);
    });
  }
}

/// out = gradient * slope, and its rows are added to `sum`.
void scale_and_add_rows(const float* gradient, const float* slope, float* out, float* sum,
                        int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows * width; row += width) {
    for_each_vector(width, [=](int64_t c, int64_t n) {
      const Floats scaled = load(gradient + row + c, n) * load(slope + row + c, n);
      store(scaled, out + row + c, n);
      store(load(sum + c, n) + scaled, sum + c, n);
    });
  }
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(add_bias_and_gelu);
HWY_EXPORT(add_rows);
HWY_EXPORT(scale_and_add_rows);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// The two factors of a linear layer, in the precision of their product.
struct Factors {
  Tensor x;       // [R, I]
  Tensor weight;  // [O, I]

  static Factors of(const Tensor& x, const Tensor& weight) {
    const Precision precision = precision_for(weight);
    return {operand(x, precision), operand(weight.contiguous(), precision)};
  }

  /// The gradients of x and weight, which are the function's first two inputs.
  std::pair<Tensor, Tensor> gradients(AutogradContext* ctx, const Tensor& of_output) const {
    const Tensor gradient = of_output.type_as(x);
    return {ctx->needs_input_grad(0) ? product(gradient, weight) : Tensor(),
            ctx->needs_input_grad(1) ? product(gradient.t(), x) : Tensor()};
  }
};

/// [R, O] in which each of the G rows of `bias` fills a run of R / G rows.
Tensor spread(const Tensor& bias, int64_t rows) {
  const int64_t width = bias.size(-1);
  const int64_t run = rows / (bias.numel() / width);
  Tensor out = at::empty({rows, width}, at::kFloat);
  parallel_rows(rows, width,
                [=, from = floats(bias), to = floats(out)](int64_t begin, int64_t end) {
                  for (int64_t row = begin; row < end; ++row) {
                    std::copy_n(from + row / run * width, width, to + row * width);
                  }
                });
  return out;
}

/// The gradient of `spread` for a bias of `runs` rows: [runs, O].
Tensor sum_runs(const Tensor& gradient, int64_t runs) {
  const int64_t width = gradient.size(1);
  const int64_t run = gradient.size(0) / runs;
  const float* from = floats(gradient);
  if (runs == 1) {
    return sum_over_rows(run, 1, width,
                         [&](int64_t begin, int64_t end, float* sum) {
                           HWY_DYNAMIC_DISPATCH(add_rows)(from + begin * width, sum, end - begin,
                                                          width);
                         })
        .to(at::kFloat);
  }
  Tensor sums = at::zeros({runs, width}, at::kFloat);
  parallel_rows(runs, run * width, [&, to = floats(sums)](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      HWY_DYNAMIC_DISPATCH(add_rows)(from + i * run * width, to + i * width, run, width);
    }
  });
  return sums;
}

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const std::optional<Tensor>& bias) {
    const Factors factors = Factors::of(x, weight);
    ctx->save_for_backward({factors.x, factors.weight, bias.value_or(Tensor())});
    if (!bias) return product(factors.x, factors.weight.t());
    Tensor out = spread(bias->contiguous(), x.size(0));
    multiply(factors.x, factors.weight.t(), out, /*accumulate=*/true);
    return out;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto kept = ctx->get_saved_variables();
    const Tensor& bias = kept[2];
    const Tensor gradient = gradients[0].contiguous();
    const auto [of_x, of_weight] = Factors{kept[0], kept[1]}.gradients(ctx, gradient);
    if (!bias.defined()) return {of_x, of_weight, {}};
    return {of_x, of_weight, sum_runs(gradient, bias.numel() / bias.size(-1)).view_as(bias)};
  }
};

struct LinearGelu : torch::autograd::Function<LinearGelu> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const Tensor& bias, bool for_backward) {
    const Factors factors = Factors::of(x, weight);
    Tensor out = product(factors.x, factors.weight.t());
    const Tensor slope = for_backward ? at::empty_like(out) : Tensor();
    const int64_t width = out.size(1);
    parallel_rows(out.size(0), width, [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(add_bias_and_gelu)(
          floats(out) + begin * width, floats(bias),
          for_backward ? floats(slope) + begin * width : nullptr, end - begin, width);
    });
    ctx->save_for_backward({factors.x, factors.weight, slope});
    return out;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto kept = ctx->get_saved_variables();
    const Tensor& slope = kept[2];
    const Tensor gradient = gradients[0].contiguous();
    const Tensor before_gelu = at::empty_like(gradient);
    const int64_t width = gradient.size(1);
    const Tensor of_bias =
        sum_over_rows(gradient.size(0), 1, width, [&](int64_t begin, int64_t end, float* sum) {
          const int64_t start = begin * width;
          HWY_DYNAMIC_DISPATCH(scale_and_add_rows)(floats(gradient) + start, floats(slope) + start,
                                                   floats(before_gelu) + start, sum, end - begin,
                                                   width);
        });
    const auto [of_x, of_weight] = Factors{kept[0], kept[1]}.gradients(ctx, before_gelu);
    return {of_x, of_weight, of_bias[0].to(at::kFloat), {}};
  }
};

}  // namespace

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return Linear::apply(x, weight, bias.defined() ? std::optional(bias) : std::nullopt);
}

Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return LinearGelu::apply(x, weight, bias.contiguous(), at::GradMode::is_enabled());
}

}  // namespace pointveil::nn::cpu
#endif
