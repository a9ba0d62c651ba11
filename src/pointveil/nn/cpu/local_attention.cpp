#include <cmath>
#include <limits>

#include "pointveil/nn/cpu/rows.h"
#include "pointveil/nn/local_kernel.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/nn/cpu/local_attention.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/nn/cpu/activations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::nn::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Heads are the innermost dimension, so `Lanes` holds one value for each of `Heads` heads, and no
// softmax crosses lanes. With exactly four heads, `Wide` makes `Channels` a whole vector of
// adjacent channels, in which those four heads repeat.
template <int Heads, bool Wide = false>
struct AttentionKernel {
  static constexpr hn::CappedTag<float, Heads> kD{};
  static constexpr hn::CappedTag<float, Wide ? kLanes : Heads> kC{};
  using Lanes = hn::Vec<hn::CappedTag<float, Heads>>;
  using Channels = hn::Vec<hn::CappedTag<float, Wide ? kLanes : Heads>>;

  LocalProblem p;

  static HWY_INLINE Lanes at(const float* from) { return hn::LoadU(kD, from); }
  static HWY_INLINE void put(Lanes value, float* to) { hn::StoreU(value, kD, to); }

  static HWY_INLINE Channels channels(const float* from) { return hn::LoadU(kC, from); }
  static HWY_INLINE void add(Channels a, Channels b, float* to) {
    hn::StoreU(hn::MulAdd(a, b, channels(to)), kC, to);
  }

  /// Broadcasts each head's value to its channels.
  static HWY_INLINE Channels broadcast_heads(Lanes heads) {
    if constexpr (Wide)
      return hn::BroadcastBlock<0>(hn::ResizeBitCast(kC, heads));
    else
      return heads;
  }

  /// Sums the channels of each head.
  template <typename Vector>
  static HWY_INLINE Lanes sum_by_head(Vector sums) {
    if constexpr (hn::MaxLanes(hn::DFromV<Vector>()) == Heads) {
      return sums;
    } else {
      const hn::Half<hn::DFromV<Vector>> half;
      return sum_by_head(hn::LowerHalf(half, sums) + hn::UpperHalf(half, sums));
    }
  }

  HWY_INLINE Lanes scale() const {
    return hn::Set(kD, std::sqrt(static_cast<float>(p.heads) / static_cast<float>(p.width)));
  }
  HWY_INLINE Lanes dropout_mask(int64_t slot) const {
    return p.dropout_mask == nullptr ? hn::Set(kD, 1) : at(p.dropout_mask + slot);
  }

  /// Calls `body(pair, slot, head)` for each support of a query and each vector of heads. `slot`
  /// indexes [queries, neighbours, heads].
  template <typename Body>
  HWY_INLINE void for_each_pair(int64_t query, const Body& body) const {
    for (int64_t pair = query * p.neighbours; pair < (query + 1) * p.neighbours; ++pair) {
      if (p.rows[pair] < 0) continue;
      for (int64_t head = 0; head < p.heads; head += Heads) {
        [[clang::always_inline]] body(pair, pair * p.heads + head, head);
      }
    }
  }

  /// Calls `body(channel, support, rq, rk, rv)` with the offsets of a channel's operands, for the
  /// channels of `head`.
  template <typename Body>
  HWY_INLINE void for_each_channel(int64_t pair, int64_t head, const Body& body) const {
    const int64_t support = p.rows[pair] * p.width;
    for (int64_t axis = 0; axis < 3; ++axis) {
      const int64_t rq = p.table_start(0, pair, axis);
      const int64_t rk = p.table_start(1, pair, axis);
      const int64_t rv = p.table_start(2, pair, axis);
      for (int64_t c = axis * p.axis_width() + head; c < (axis + 1) * p.axis_width();
           c += Wide ? kLanes : p.heads) {
        [[clang::always_inline]] body(c, support + c, rq + c, rk + c, rv + c);
      }
    }
  }

  HWY_INLINE void softmax(int64_t query, float* scratch) const {
    float* const maximum = scratch;
    float* const total = scratch + p.heads;
    std::fill_n(maximum, p.heads, -std::numeric_limits<float>::infinity());
    std::fill_n(total, p.heads, 0.F);
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(hn::Max(at(maximum + head), at(p.weights + slot)), maximum + head);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(at(p.weights + slot) - at(maximum + head), p.weights + slot);
    });
    float* const weights_of_query = p.weights + query * p.neighbours * p.heads;
    for_each_vector(p.neighbours * p.heads, [&](int64_t c, int64_t n) {
      store(exp_of_negative(load(weights_of_query + c, n)), weights_of_query + c, n);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(at(total + head) + at(p.weights + slot), total + head);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(at(p.weights + slot) / at(total + head), p.weights + slot);
    });
  }

  HWY_INLINE void attend(int64_t query, float* out, float* scratch) const {
    const float* const q = p.in.q + query * p.width;
    const float* const tables = p.in.tables;
    std::fill_n(p.weights + query * p.neighbours * p.heads, p.neighbours * p.heads, 0.F);
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      Channels with_query = hn::Zero(kC);
      Channels with_key = hn::Zero(kC);
      for_each_channel(pair, head, [&](auto c, auto support, auto rq, auto rk, auto) {
        with_query = hn::MulAdd(channels(q + c), channels(p.in.k + support) + channels(tables + rq),
                                with_query);
        with_key = hn::MulAdd(channels(p.in.k + support), channels(tables + rk), with_key);
      });
      put(sum_by_head(with_query + with_key) * scale(), p.weights + slot);
    });
    softmax(query, scratch);
    std::fill_n(out, p.width, 0.F);
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      const Channels weight = broadcast_heads(at(p.weights + slot) * dropout_mask(slot));
      for_each_channel(pair, head, [&](auto c, auto support, auto, auto, auto rv) {
        add(weight, channels(p.in.v + support) + channels(tables + rv), out + c);
      });
    });
  }

  /// The gradient of one query's logits, before their scaling.
  HWY_INLINE void logits_backward(int64_t query, const float* grad_out, float* grad_logits,
                                  float* mean) const {
    std::fill_n(mean, p.heads, 0.F);
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      Channels sum = hn::Zero(kC);
      for_each_channel(pair, head, [&](auto c, auto support, auto, auto, auto rv) {
        sum = hn::MulAdd(channels(grad_out + c),
                         channels(p.in.v + support) + channels(p.in.tables + rv), sum);
      });
      const Lanes grad_weight = sum_by_head(sum) * dropout_mask(slot);
      put(grad_weight, grad_logits + slot);
      put(hn::MulAdd(grad_weight, at(p.weights + slot), at(mean + head)), mean + head);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put((at(grad_logits + slot) - at(mean + head)) * at(p.weights + slot) * scale(),
          grad_logits + slot);
    });
  }

  /// Adds one query's contribution to the gradients.
  HWY_INLINE void scatter(int64_t query, const float* grad_out, const float* grad_logits,
                          const LocalOperands& grads) const {
    const int64_t row = query * p.width;
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      const Channels logit = broadcast_heads(at(grad_logits + slot));
      const Channels weight = broadcast_heads(at(p.weights + slot) * dropout_mask(slot));
      for_each_channel(pair, head, [&](auto c, auto support, auto rq, auto rk, auto rv) {
        const Channels q = channels(p.in.q + row + c);
        const Channels k = channels(p.in.k + support);
        add(logit, k + channels(p.in.tables + rq), grads.q + row + c);
        add(logit, q + channels(p.in.tables + rk), grads.k + support);
        add(logit, q, grads.tables + rq);
        add(logit, k, grads.tables + rk);
        add(weight, channels(grad_out + c), grads.v + support);
        add(weight, channels(grad_out + c), grads.tables + rv);
      });
    });
  }
};

template <typename Body>
HWY_INLINE void with_kernel(const LocalProblem& problem, const Body& body) {
  if (problem.heads == 4 && problem.axis_width() % kLanes == 0) {
    body(AttentionKernel<4, /*Wide=*/true>{problem});
  } else {
    problem.heads % 4 == 0 ? body(AttentionKernel<4>{problem}) : body(AttentionKernel<1>{problem});
  }
}

void attend_locally(const LocalProblem& problem, int64_t begin, int64_t end, float* out) {
  std::vector<float> scratch(2 * problem.heads);
  with_kernel(problem, [&](auto kernel) {
    for (int64_t query = begin; query < end; ++query) {
      kernel.attend(query, out + query * problem.width, scratch.data());
    }
  });
}

void attend_locally_backward(const LocalProblem& problem, int64_t begin, int64_t end,
                             const float* grad_out, float* grad_logits, LocalOperands grads) {
  std::vector<float> scratch(problem.heads);
  with_kernel(problem, [&](auto kernel) {
    for (int64_t query = begin; query < end; ++query) {
      const float* const gradient = grad_out + query * problem.width;
      kernel.logits_backward(query, gradient, grad_logits, scratch.data());
      kernel.scatter(query, gradient, grad_logits, grads);
    }
  });
}

}  // namespace pointveil::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::nn::cpu {

HWY_EXPORT(attend_locally);
HWY_EXPORT(attend_locally_backward);

namespace {

void run_forward(const LocalProblem& problem, const Tensor& out) {
  parallel_rows(problem.queries, problem.neighbours * problem.width, [&](auto begin, auto end) {
    HWY_DYNAMIC_DISPATCH(attend_locally)(problem, begin, end, floats(out));
  });
}

/// Queries share supports and table rows, so each thread accumulates those gradients in its own
/// buffer.
LocalKernel::Operands run_backward(const LocalProblem& problem, const LocalKernel::Operands& in,
                                   const Tensor& grad_out, const Tensor& grad_logits) {
  constexpr int64_t kMaxThreads = 8;  // each needs its own buffer for the supports' gradients
  const int64_t threads = std::min<int64_t>(kMaxThreads, at::get_num_threads());
  const auto per_thread_zeros = [&](const Tensor& like) {
    return at::zeros({threads, like.numel()}, at::kFloat).unflatten(1, like.sizes());
  };
  const Tensor grad_q = at::zeros_like(in[0]);
  const Tensor grad_k = per_thread_zeros(in[1]);
  const Tensor grad_v = per_thread_zeros(in[2]);
  const Tensor grad_tables = per_thread_zeros(in[3]);
  at::parallel_for(0, threads, 1, [&](int64_t first, int64_t last) {
    HWY_DYNAMIC_DISPATCH(attend_locally_backward)(
        problem, problem.queries * first / threads, problem.queries * last / threads,
        floats(grad_out), floats(grad_logits),
        LocalKernel::pointers_to({grad_q, grad_k[first], grad_v[first], grad_tables[first]}));
  });
  return {grad_q, grad_k.sum(0), grad_v.sum(0), grad_tables.sum(0)};
}

}  // namespace

LocalKernel local_kernel() { return {run_forward, run_backward}; }

}  // namespace pointveil::nn::cpu
#endif
