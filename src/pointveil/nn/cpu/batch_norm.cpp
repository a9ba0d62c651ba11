#include "pointveil/nn/cpu/batch_norm.h"

#include <torch/autograd.h>

#include "pointveil/core/context.h"
#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/norm_statistics.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/batch_norm.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/activations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// One SIMD vector of the channels of one row.
struct Cell {
  int64_t at;  ///< the offset in x
  int64_t channel;
  int64_t count;
  Floats multiplicity;
  Floats centred;  ///< x - mean
};

template <typename Body>
HWY_INLINE void for_each_cell(const NormRows& rows, int64_t begin, int64_t end, const Body& body) {
  for (int64_t row = begin; row < end; ++row) {
    const Floats multiplicity = splat(rows.multiplicity != nullptr ? rows.multiplicity[row] : 1);
    for_each_vector(rows.width, [&](int64_t c, int64_t n) {
      const int64_t at = row * rows.width + c;
      [[clang::always_inline]] body(
          Cell{at, c, n, multiplicity, load(rows.x + at, n) - load(rows.mean + c, n)});
    });
  }
}

HWY_INLINE ValueAndDerivative activated(const NormRows& rows, const Cell& cell) {
  const Floats y = hn::MulAdd(cell.centred, load(rows.scale + cell.channel, cell.count),
                              load(rows.bias + cell.channel, cell.count));
  if (rows.activation == Activation::kRelu) {
    const auto inactive = y <= splat(0);
    return {hn::IfThenZeroElse(inactive, y), hn::IfThenZeroElse(inactive, splat(1))};
  }
  return rows.activation == Activation::kGelu ? gelu(y) : ValueAndDerivative{y, splat(1)};
}

/// Adds `value` to sums[0], and `value` times the centred input to sums[1].
HWY_INLINE void add_moments(Floats value, const Cell& cell, float* sums, int64_t width) {
  float* first = sums + cell.channel;
  float* second = first + width;
  store(load(first, cell.count) + value, first, cell.count);
  store(hn::MulAdd(value, cell.centred, load(second, cell.count)), second, cell.count);
}

// The kernels take `rows` by value, so that their stores cannot alias its members.

void input_moments(NormRows rows, int64_t begin, int64_t end, float* sums) {
  for_each_cell(rows, begin, end, [&](const Cell& cell) {
    add_moments(cell.multiplicity * cell.centred, cell, sums, rows.width);
  });
}

void normalise(NormRows rows, int64_t begin, int64_t end, float* y) {
  for_each_cell(rows, begin, end, [&](const Cell& cell) {
    store(activated(rows, cell).value, y + cell.at, cell.count);
  });
}

void gradient_moments(NormRows rows, int64_t begin, int64_t end, const float* gradient,
                      float* sums) {
  for_each_cell(rows, begin, end, [&](const Cell& cell) {
    const Floats grad_normalised =
        load(gradient + cell.at, cell.count) * activated(rows, cell).derivative;
    add_moments(grad_normalised, cell, sums, rows.width);
  });
}

/// `grad_statistics` [2, width] is the gradient that flows back through the mean and the variance.
void input_gradient(NormRows rows, int64_t begin, int64_t end, const float* gradient,
                    const float* grad_statistics, float* grad_x) {
  for_each_cell(rows, begin, end, [&](const Cell& cell) {
    const auto channels = [&](const float* values) {
      return load(values + cell.channel, cell.count);
    };
    const Floats grad_normalised =
        load(gradient + cell.at, cell.count) * activated(rows, cell).derivative;
    const Floats correction =
        hn::MulAdd(cell.centred, channels(grad_statistics + rows.width), channels(grad_statistics));
    store(channels(rows.scale) * hn::NegMulAdd(cell.multiplicity, correction, grad_normalised),
          grad_x + cell.at, cell.count);
  });
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(input_moments);
HWY_EXPORT(normalise);
HWY_EXPORT(gradient_moments);
HWY_EXPORT(input_gradient);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// The count, sum and sum of squares of the rows: float64 [3, C].
Tensor moments_of(const Tensor& x, const Tensor& multiplicity) {
  // The rows are shifted by the first, so that a large mean does not swamp the variance in float32.
  const NormRows rows{floats(x), floats(multiplicity), x.size(1), {}, /*mean=*/floats(x)};
  const Tensor sums =
      sum_over_rows(x.size(0), 2, rows.width, [&](auto begin, auto end, float* out) {
        HWY_DYNAMIC_DISPATCH(input_moments)(rows, begin, end, out);
      });
  const double count = multiplicity.defined() ? multiplicity.sum(at::kDouble).item<double>()
                                              : static_cast<double>(x.size(0));
  const Tensor pivot = x[0].to(at::kDouble);
  const Tensor sum = sums[0] + count * pivot;
  return at::stack({at::full_like(sum, count), sum, sums[1] + pivot * (sums[0] + sum)});
}

struct BatchNorm : torch::autograd::Function<BatchNorm> {
  struct Setup {
    Activation activation;
    Collective* collective;  ///< null when the statistics do not depend on the batch
  };

  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& weight,
                        const Tensor& bias, const NormState* state, const Tensor* multiplicity,
                        Setup setup) {
    const Statistics statistics = setup.collective != nullptr
                                      ? Statistics::of_batch(moments_of(x, *multiplicity), *state)
                                      : Statistics{state->running_mean, state->running_var};
    const Tensor mean = statistics.mean.to(at::kFloat);
    const Tensor inverse_deviation = at::rsqrt(statistics.variance + state->options.epsilon);
    const Tensor scale = (weight * inverse_deviation).to(at::kFloat);
    const NormRows rows{floats(x),    nullptr,       x.size(1),   setup.activation,
                        floats(mean), floats(scale), floats(bias)};
    Tensor y = at::empty_like(x);
    parallel_rows(x.size(0), rows.width, [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(normalise)(rows, begin, end, floats(y));
    });
    ctx->save_for_backward(
        {x, *multiplicity, mean, scale, bias, inverse_deviation, statistics.count});
    save(ctx, setup);
    return y;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor& x = tensors[0];
    const Tensor& inverse_deviation = tensors[5];
    const Tensor& count = tensors[6];
    const auto setup = saved<Setup>(ctx);
    const NormRows rows{floats(x),          floats(tensors[1]), x.size(1),         setup.activation,
                        floats(tensors[2]), floats(tensors[3]), floats(tensors[4])};
    const Tensor gradient = gradients[0].contiguous();

    const Tensor sums =
        sum_over_rows(x.size(0), 2, rows.width, [&](auto begin, auto end, float* out) {
          HWY_DYNAMIC_DISPATCH(gradient_moments)(rows, begin, end, floats(gradient), out);
        });
    const Tensor grad_bias = sums[0].to(at::kFloat);
    const Tensor grad_weight = (sums[1] * inverse_deviation).to(at::kFloat);

    Tensor grad_statistics = at::zeros({2, rows.width}, at::kFloat);
    if (setup.collective != nullptr) {
      setup.collective->sum(sums);
      sums[1].mul_(inverse_deviation.square());
      grad_statistics.copy_(sums / count);
    }
    const Tensor grad_x = at::empty_like(x);
    parallel_rows(x.size(0), rows.width, [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(input_gradient)(rows, begin, end, floats(gradient),
                                           floats(grad_statistics), floats(grad_x));
    });
    return {grad_x, grad_weight, grad_bias, {}, {}, {}};
  }
};

}  // namespace

Tensor batch_norm(const Tensor& x, const NormState& state, bool training, Activation activation,
                  const Tensor& multiplicity) {
  const Tensor weights =
      multiplicity.defined() ? multiplicity.to(at::kFloat).contiguous() : Tensor();
  return BatchNorm::apply(x, state.weight, state.bias, &state, &weights,
                          BatchNorm::Setup{activation, training ? context().collective : nullptr});
}

}  // namespace pointveil::nn::cpu
#endif
