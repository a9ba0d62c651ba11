#include <torch/autograd.h>

#include <cmath>
#include <limits>
#include <vector>

#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/cpu/matrix.h"
#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/saved.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/activations-inl.h"
#include "pointveil/nn/cpu/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// out = a b
void small_gemm(Matrix a, Matrix b, Matrix out) {
  SmallGemm{a.rows,
            a.columns,
            b.columns,
            [=](int64_t r, int64_t i) { return a.row(r)[i * a.column_stride]; },
            [=](int64_t i) { return b.row(i); },
            [=](int64_t r) { return out.row(r); }}
      .run</*Accumulate=*/false>();
}

/// Returns a contiguous row-major copy of `source`, stored in `scratch`.
Matrix packed(Matrix source, float* scratch) {
  const Matrix copy{scratch, source.rows, source.columns, source.columns};
  if (source.column_stride == 1) {
    for (int64_t r = 0; r < source.rows; ++r) {
      for_each_vector(source.columns, [&](int64_t c, int64_t n) {
        store(load(source.row(r) + c, n), copy.row(r) + c, n);
      });
    }
    return copy;
  }
  for (int64_t c = 0; c < source.columns; ++c) {
    for (int64_t r = 0; r < source.rows; ++r)
      copy.row(r)[c] = source.row(r)[c * source.column_stride];
  }
  return copy;
}

HWY_INLINE void softmax(float* row, int64_t size, float scale) {
  const Floats lowest = splat(-std::numeric_limits<float>::infinity());
  Floats maximum = lowest;
  for_each_vector(size, [&](int64_t c, int64_t n) {
    maximum = hn::Max(maximum, hn::IfThenElse(hn::FirstN(kF, n), load(row + c, n), lowest));
  });
  maximum = hn::MaxOfLanes(kF, maximum);
  Floats total = splat(0);
  for_each_vector(size, [&](int64_t c, int64_t n) {
    const Floats weight = exp_of_negative((load(row + c, n) - maximum) * splat(scale));
    store(weight, row + c, n);
    total += hn::IfThenElseZero(hn::FirstN(kF, n), weight);
  });
  const Floats inverse_total = splat(1) / hn::SumOfLanes(kF, total);
  for_each_vector(
      size, [&](int64_t c, int64_t n) { store(load(row + c, n) * inverse_total, row + c, n); });
}

/// Turns the gradient of a softmax's `weights` into that of its logits, in place.
HWY_INLINE void softmax_backward(const float* weights, float* gradient, int64_t size, float scale) {
  Floats mean = splat(0);
  for_each_vector(size, [&](int64_t c, int64_t n) {
    mean = hn::MulAdd(load(weights + c, n), load(gradient + c, n), mean);
  });
  mean = hn::SumOfLanes(kF, mean);
  for_each_vector(size, [&](int64_t c, int64_t n) {
    store((load(gradient + c, n) - mean) * load(weights + c, n) * splat(scale), gradient + c, n);
  });
}

HWY_INLINE float logit_scale(const HeadView& head) {
  return 1 / std::sqrt(static_cast<float>(head.keys.columns));
}

/// `scratch` holds as many floats as the keys.
void attend(const HeadView& head, Matrix weights, Matrix out, float* scratch) {
  small_gemm(head.queries, packed(head.keys.transposed(), scratch), weights);
  for (int64_t r = 0; r < weights.rows; ++r)
    softmax(weights.row(r), weights.columns, logit_scale(head));
  small_gemm(weights, packed(head.values, scratch), out);
}

/// `scratch` holds as many floats as the keys and the weights together.
void attend_backward(const HeadView& head, Matrix weights, Matrix grad_out,
                     const HeadView& grad_head, float* scratch) {
  const Matrix grad_logits{scratch + head.keys.rows * head.keys.columns, weights.rows,
                           weights.columns, weights.columns};
  small_gemm(weights.transposed(), packed(grad_out, scratch), grad_head.values);
  small_gemm(grad_out, packed(head.values.transposed(), scratch), grad_logits);
  for (int64_t r = 0; r < weights.rows; ++r) {
    softmax_backward(weights.row(r), grad_logits.row(r), weights.columns, logit_scale(head));
  }
  small_gemm(grad_logits, packed(head.keys, scratch), grad_head.queries);
  small_gemm(grad_logits.transposed(), packed(head.queries, scratch), grad_head.keys);
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(attend);
HWY_EXPORT(attend_backward);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Locates one head's matrices in a batch's tensors. Job j is head j % heads of sample j / heads.
struct Shape {
  int64_t samples, tokens, heads, head_width, first_query;

  int64_t jobs() const { return samples * heads; }
  int64_t queries() const { return tokens - first_query; }
  int64_t width() const { return heads * head_width; }

  HeadView head(const Tensor& qkv, int64_t job) const {
    const int64_t stride = 3 * width();
    float* start = floats(qkv) + job / heads * tokens * stride + job % heads * head_width;
    return {{start + first_query * stride, queries(), head_width, stride},
            {start + width(), tokens, head_width, stride},
            {start + 2 * width(), tokens, head_width, stride}};
  }
  Matrix weights(const Tensor& tensor, int64_t job) const {
    return {floats(tensor) + job * queries() * tokens, queries(), tokens, tokens};
  }
  Matrix output(const Tensor& tensor, int64_t job) const {
    float* start = floats(tensor) + job / heads * queries() * width() + job % heads * head_width;
    return {start, queries(), head_width, width()};
  }
};

struct Attention : torch::autograd::Function<Attention> {
  static Tensor forward(AutogradContext* ctx, const Tensor& qkv, Shape shape) {
    const Tensor weights = at::empty({shape.jobs(), shape.queries(), shape.tokens}, at::kFloat);
    Tensor out = at::empty({shape.samples, shape.queries(), shape.width()}, at::kFloat);
    at::parallel_for(0, shape.jobs(), 1, [&](int64_t begin, int64_t end) {
      std::vector<float> scratch(shape.tokens * shape.head_width);
      for (int64_t job = begin; job < end; ++job) {
        HWY_DYNAMIC_DISPATCH(attend)(shape.head(qkv, job), shape.weights(weights, job),
                                     shape.output(out, job), scratch.data());
      }
    });
    ctx->save_for_backward({qkv, weights});
    save(ctx, shape);
    return out;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto tensors = ctx->get_saved_variables();
    const Tensor& qkv = tensors[0];
    const auto shape = saved<Shape>(ctx);
    const Tensor gradient = gradients[0].contiguous();
    const Tensor grad_qkv = at::empty_like(qkv);
    grad_qkv.slice(1, 0, shape.first_query).slice(2, 0, shape.width()).zero_();
    at::parallel_for(0, shape.jobs(), 1, [&](int64_t begin, int64_t end) {
      std::vector<float> scratch(shape.tokens * (shape.head_width + shape.queries()));
      for (int64_t job = begin; job < end; ++job) {
        HWY_DYNAMIC_DISPATCH(attend_backward)(shape.head(qkv, job), shape.weights(tensors[1], job),
                                              shape.output(gradient, job),
                                              shape.head(grad_qkv, job), scratch.data());
      }
    });
    return {grad_qkv, {}};
  }
};

}  // namespace

Tensor attention(const Tensor& qkv, int64_t heads, int64_t first_query) {
  return Attention::apply(
      qkv, Shape{qkv.size(0), qkv.size(1), heads, qkv.size(2) / (3 * heads), first_query});
}

}  // namespace pointveil::nn::cpu
#endif
