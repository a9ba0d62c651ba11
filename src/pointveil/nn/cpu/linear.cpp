#include <torch/autograd.h>

#include "pointveil/nn/cpu/gemm.h"
#include "pointveil/nn/cpu/kernels.h"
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

/// Applies GELU to x in place. `derivative` is null, or an output with the strides of x.
void apply_gelu(Matrix x, float* derivative) {
  for (int64_t row = 0; row < x.rows * x.row_stride; row += x.row_stride) {
    for_each_vector(x.columns, [=](int64_t c, int64_t n) {
      const ValueAndDerivative result = gelu(load(x.data + row + c, n));
      store(result.value, x.data + row + c, n);
      if (derivative != nullptr) store(result.derivative, derivative + row + c, n);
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

/// out = gradient * derivative, and its rows are added to `sum`.
void scale_and_add_rows(const float* gradient, const float* derivative, float* out, float* sum,
                        int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows * width; row += width) {
    for_each_vector(width, [=](int64_t c, int64_t n) {
      const Floats scaled = load(gradient + row + c, n) * load(derivative + row + c, n);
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

/// Returns the gradients of x and weight, which must be the first two inputs and saved tensors.
std::pair<Tensor, Tensor> matmul_gradients(AutogradContext* ctx, const variable_list& tensors,
                                           const Tensor& grad_output) {
  const auto precision = saved<Precision>(ctx);
  return {ctx->needs_input_grad(0) ? gemm(grad_output, tensors[1], precision) : Tensor(),
          ctx->needs_input_grad(1) ? gemm(grad_output.t(), tensors[0], precision) : Tensor()};
}

/// Returns the gradient of a bias with one row for each of `groups` equal groups of rows:
/// [groups, O].
Tensor bias_gradient(const Tensor& gradient, int64_t groups) {
  const int64_t width = gradient.size(1);
  const int64_t group_size = gradient.size(0) / groups;
  const float* from = floats(gradient);
  if (groups == 1) {
    return sum_over_rows(group_size, 1, width,
                         [&](int64_t begin, int64_t end, float* sum) {
                           HWY_DYNAMIC_DISPATCH(add_rows)(from + begin * width, sum, end - begin,
                                                          width);
                         })
        .to(at::kFloat);
  }
  Tensor sums = at::zeros({groups, width}, at::kFloat);
  parallel_rows(groups, group_size * width, [&, to = floats(sums)](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      HWY_DYNAMIC_DISPATCH(add_rows)(from + i * group_size * width, to + i * width, group_size,
                                     width);
    }
  });
  return sums;
}

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const std::optional<Tensor>& bias) {
    const Tensor bias_or_undefined = bias.value_or(Tensor());
    ctx->save_for_backward({x, weight, bias_or_undefined});
    save(ctx, precision_for(weight));
    const int64_t groups = bias ? bias_or_undefined.numel() / weight.size(0) : 1;
    return gemm(x, weight.t(), precision_for(weight),
                {floats(bias_or_undefined), x.size(0) / groups});
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor& bias = tensors[2];
    const Tensor gradient = gradients[0].contiguous();
    const auto [grad_x, grad_weight] = matmul_gradients(ctx, tensors, gradient);
    if (!bias.defined()) return {grad_x, grad_weight, {}};
    return {grad_x, grad_weight,
            bias_gradient(gradient, bias.numel() / bias.size(-1)).view_as(bias)};
  }
};

struct LinearGelu : torch::autograd::Function<LinearGelu> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const Tensor& bias, bool for_backward) {
    const int64_t width = weight.size(0);
    const Tensor derivatives = for_backward ? at::empty({x.size(0), width}, at::kFloat) : Tensor();
    ctx->save_for_backward({x, weight, derivatives});
    save(ctx, precision_for(weight));
    const auto activate = [&, derivative_data = floats(derivatives)](Matrix block, int64_t row,
                                                                     int64_t column) {
      HWY_DYNAMIC_DISPATCH(apply_gelu)(
          block, for_backward ? derivative_data + row * width + column : nullptr);
    };
    return gemm(x, weight.t(), precision_for(weight), {.bias = floats(bias), .finish = activate});
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor& derivative = tensors[2];
    const Tensor gradient = gradients[0].contiguous();
    const Tensor grad_linear = at::empty_like(gradient);
    const int64_t width = gradient.size(1);
    const Tensor grad_bias =
        sum_over_rows(gradient.size(0), 1, width, [&](int64_t begin, int64_t end, float* sum) {
          const int64_t start = begin * width;
          HWY_DYNAMIC_DISPATCH(scale_and_add_rows)(
              floats(gradient) + start, floats(derivative) + start, floats(grad_linear) + start,
              sum, end - begin, width);
        });
    const auto [grad_x, grad_weight] = matmul_gradients(ctx, tensors, grad_linear);
    return {grad_x, grad_weight, grad_bias[0].to(at::kFloat), {}};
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
