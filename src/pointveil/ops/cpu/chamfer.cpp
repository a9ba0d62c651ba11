#include <ATen/Parallel.h>
#include <torch/autograd.h>

#include <limits>

#include "pointveil/ops/cpu/axes.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/chamfer.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// For each point of `from`, finds the row of its nearest point in `to` [count, 3]. Ties go to the
/// lowest row.
void match(const Axes& from, const float* to, int64_t count, int32_t* nearest) {
  for (int64_t i = 0; i < from.size; i += kLanes) {
    const Floats x = load(&from.x[i]);
    const Floats y = load(&from.y[i]);
    const Floats z = load(&from.z[i]);
    Floats min_distance = splat(std::numeric_limits<float>::infinity());
    Ints row = splat_index(0);
    for (int64_t j = 0; j < count; ++j) {
      const Floats distance = squared_distance(to + 3 * j, x, y, z);
      row = hn::IfThenElse(hn::RebindMask(kI, distance < min_distance), splat_index(j), row);
      min_distance = hn::Min(min_distance, distance);
    }
    hn::StoreU(row, kI, nearest + i);
  }
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(match);

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// One point set, and the buffer that accumulates the gradient of the distance with respect to it.
struct Set {
  const float* xyz;
  float* grad;
  int64_t size;
};

class Matcher {
 public:
  /// The mean squared distance from a point of `from` to its nearest in `to`.
  float one_way(const Set& from, const Set& to) {
    if (from.size == 0 || to.size == 0) return 0;
    axes_.assign(from.xyz, from.size, 0);
    nearest_.resize(axes_.padded_size);
    HWY_DYNAMIC_DISPATCH(match)(axes_, to.xyz, to.size, nearest_.data());

    const float inverse_size = 1 / static_cast<float>(from.size);
    float total = 0;
    for (int64_t i = 0; i < from.size; ++i) {
      const int64_t j = nearest_[i];
      for (int64_t axis = 0; axis < 3; ++axis) {
        const float difference = from.xyz[3 * i + axis] - to.xyz[3 * j + axis];
        total += difference * difference;
        from.grad[3 * i + axis] += 2 * inverse_size * difference;
        to.grad[3 * j + axis] -= 2 * inverse_size * difference;
      }
    }
    return total * inverse_size;
  }

 private:
  Axes axes_;
  std::vector<int32_t> nearest_;
};

/// The forward pass computes the gradient too, so the backward pass only scales it.
struct Chamfer : torch::autograd::Function<Chamfer> {
  static Tensor forward(AutogradContext* ctx, const Tensor& a, const Tensor& b,
                        const Tensor& a_sizes, const Tensor& b_sizes) {
    const Tensor grad_a = at::zeros_like(a);
    const Tensor grad_b = at::zeros_like(b);
    Tensor distances = at::empty({a.size(0)}, at::kFloat);
    const auto set = [](const Tensor& xyz, const Tensor& grad, const Tensor& sizes, int64_t pair) {
      const int64_t start = pair * xyz.size(1) * 3;
      return Set{xyz.data_ptr<float>() + start, grad.data_ptr<float>() + start,
                 sizes.data_ptr<int64_t>()[pair]};
    };
    at::parallel_for(0, a.size(0), 16, [&](int64_t begin, int64_t end) {
      Matcher matcher;
      for (int64_t pair = begin; pair < end; ++pair) {
        const Set first = set(a, grad_a, a_sizes, pair);
        const Set second = set(b, grad_b, b_sizes, pair);
        const float a_to_b = matcher.one_way(first, second);
        distances.data_ptr<float>()[pair] = a_to_b + matcher.one_way(second, first);
      }
    });
    ctx->save_for_backward({grad_a, grad_b});
    return distances;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const auto saved_grads = ctx->get_saved_variables();
    const auto scaled = [&](size_t input) {
      return ctx->needs_input_grad(input) ? saved_grads[input] * gradients[0].reshape({-1, 1, 1})
                                          : Tensor();
    };
    return {scaled(0), scaled(1), {}, {}};
  }
};

}  // namespace

Tensor chamfer_distance(const PointSets& a, const PointSets& b) {
  return Chamfer::apply(a.xyz.contiguous(), b.xyz.contiguous(), a.sizes, b.sizes);
}

}  // namespace pointveil::ops::cpu
#endif
