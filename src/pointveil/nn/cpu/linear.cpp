#include <torch/autograd.h>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/product.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/precision.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/linear.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/activations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// x becomes GELU(x). `slope`, unless null, takes the derivative, with the strides of x.
void apply_gelu(Matrix x, float* slope) {
  for (int64_t row = 0; row < x.rows * x.row_stride; row += x.row_stride) {
    for_each_vector(x.columns, [=](int64_t c, int64_t n) {
      const ValueAndSlope result = gelu(load(x.data + row + c, n));
      store(result.value, x.data + row + c, n);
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

HWY_EXPORT(apply_gelu);
HWY_EXPORT(add_rows);
HWY_EXPORT(scale_and_add_rows);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// The gradients of x and weight, which are a function's first two inputs and saved tensors.
std::pair<Tensor, Tensor> factor_gradients(AutogradContext* ctx, const variable_list& kept,
                                           const Tensor& of_output) {
  const auto precision = saved<Precision>(ctx);
  return {ctx->needs_input_grad(0) ? product(of_output, kept[1], precision) : Tensor(),
          ctx->needs_input_grad(1) ? product(of_output.t(), kept[0], precision) : Tensor()};
}

/// The gradient of a bias of `runs` rows: [runs, O].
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
    const Tensor added = bias.value_or(Tensor());
    ctx->save_for_backward({x, weight, added});
    save(ctx, precision_for(weight));
    const int64_t runs = bias ? added.numel() / weight.size(0) : 1;
    return product(x, weight.t(), precision_for(weight), {floats(added), x.size(0) / runs});
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto kept = ctx->get_saved_variables();
    const Tensor& bias = kept[2];
    const Tensor gradient = gradients[0].contiguous();
    const auto [of_x, of_weight] = factor_gradients(ctx, kept, gradient);
    if (!bias.defined()) return {of_x, of_weight, {}};
    return {of_x, of_weight, sum_runs(gradient, bias.numel() / bias.size(-1)).view_as(bias)};
  }
};

struct LinearGelu : torch::autograd::Function<LinearGelu> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const Tensor& bias, bool for_backward) {
    const int64_t width = weight.size(0);
    const Tensor slopes = for_backward ? at::empty({x.size(0), width}, at::kFloat) : Tensor();
    ctx->save_for_backward({x, weight, slopes});
    save(ctx, precision_for(weight));
    const auto activate = [&, all = floats(slopes)](Matrix block, int64_t row, int64_t column) {
      HWY_DYNAMIC_DISPATCH(apply_gelu)(block, for_backward ? all + row * width + column : nullptr);
    };
    return product(x, weight.t(), precision_for(weight),
                   {.bias = floats(bias), .finish = activate});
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
    const auto [of_x, of_weight] = factor_gradients(ctx, kept, before_gelu);
    return {of_x, of_weight, of_bias[0].to(at::kFloat), {}};
  }
};

}  // namespace

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return Linear::apply(x, weight.contiguous(),
                       bias.defined() ? std::optional(bias.contiguous()) : std::nullopt);
}

Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return LinearGelu::apply(x, weight.contiguous(), bias.contiguous(), at::GradMode::is_enabled());
}

}  // namespace pointveil::nn::cpu
#endif
