#include <torch/autograd.h>

#include <cmath>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/matrix.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/layer_norm.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// A row of x, standardised. Its mean and variance are cheaper to recompute than to save.
class Standardised {
 public:
  Standardised(const float* row, int64_t width)
      : row_(row), inverse_width_(splat(1 / static_cast<float>(width))) {
    Floats sum = splat(0);
    for_each_vector(width, [&](int64_t c, int64_t n) { sum += load(row + c, n); });
    mean_ = mean_of(sum);
    Floats squares = splat(0);
    for_each_vector(width, [&](int64_t c, int64_t n) {
      const Floats centred = hn::IfThenElseZero(hn::FirstN(kF, n), load(row + c, n) - mean_);
      squares = hn::MulAdd(centred, centred, squares);
    });
    scale_ = splat(1) / hn::Sqrt(mean_of(squares) + splat(kNormEpsilon));
  }

  Floats at(int64_t c, int64_t n) const { return (load(row_ + c, n) - mean_) * scale_; }
  Floats scale() const { return scale_; }
  /// Returns the mean over the row, in every lane, from per-lane partial sums.
  Floats mean_of(Floats sums) const { return hn::SumOfLanes(kF, sums) * inverse_width_; }

 private:
  const float* row_;
  Floats inverse_width_, mean_, scale_;
};

void normalise_rows(Matrix x, const float* weight, const float* bias, float* y) {
  for (int64_t r = 0; r < x.rows; ++r, y += x.columns) {
    const Standardised row(x.row(r), x.columns);
    for_each_vector(x.columns, [&](int64_t c, int64_t n) {
      store(hn::MulAdd(row.at(c, n), load(weight + c, n), load(bias + c, n)), y + c, n);
    });
  }
}

/// Adds the gradients of weight and bias to `sums` [2, width].
void layer_norm_backward(Matrix x, const float* weight, const float* grad_y, float* grad_x,
                         float* sums) {
  const int64_t width = x.columns;
  for (int64_t r = 0; r < x.rows; ++r, grad_y += width, grad_x += width) {
    const Standardised row(x.row(r), width);
    const auto weighted = [&](int64_t c, int64_t n) {
      return load(grad_y + c, n) * load(weight + c, n);
    };
    Floats mean_grad = splat(0);
    Floats mean_grad_times_x = splat(0);
    for_each_vector(width, [&](int64_t c, int64_t n) {
      mean_grad += weighted(c, n);
      mean_grad_times_x = hn::MulAdd(weighted(c, n), row.at(c, n), mean_grad_times_x);
      store(hn::MulAdd(load(grad_y + c, n), row.at(c, n), load(sums + c, n)), sums + c, n);
      store(load(grad_y + c, n) + load(sums + width + c, n), sums + width + c, n);
    });
    mean_grad = row.mean_of(mean_grad);
    mean_grad_times_x = row.mean_of(mean_grad_times_x);
    for_each_vector(width, [&](int64_t c, int64_t n) {
      store(
          hn::NegMulAdd(row.at(c, n), mean_grad_times_x, weighted(c, n) - mean_grad) * row.scale(),
          grad_x + c, n);
    });
  }
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(normalise_rows);
HWY_EXPORT(layer_norm_backward);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Matrix rows_of(const Tensor& x, int64_t begin, int64_t end) {
  return {floats(x) + begin * x.size(-1), end - begin, x.size(-1), x.size(-1)};
}

struct LayerNorm : torch::autograd::Function<LayerNorm> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const Tensor& bias) {
    Tensor y = at::empty_like(x);
    parallel_rows(x.numel() / x.size(-1), x.size(-1), [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(normalise_rows)(rows_of(x, begin, end), floats(weight), floats(bias),
                                           rows_of(y, begin, end).data);
    });
    ctx->save_for_backward({x, weight});
    return y;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor& x = tensors[0];
    const Tensor grad_y = gradients[0].contiguous();
    const Tensor grad_x = at::empty_like(x);
    const auto backward_rows = [&](int64_t begin, int64_t end, float* sums) {
      HWY_DYNAMIC_DISPATCH(layer_norm_backward)(rows_of(x, begin, end), floats(tensors[1]),
                                                rows_of(grad_y, begin, end).data,
                                                rows_of(grad_x, begin, end).data, sums);
    };
    const Tensor sums =
        sum_over_rows(x.numel() / x.size(-1), 2, x.size(-1), backward_rows).to(at::kFloat);
    return {grad_x, sums[0], sums[1]};
  }
};

}  // namespace

Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return LayerNorm::apply(x, weight, bias);
}

}  // namespace pointveil::nn::cpu
#endif
