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

// Heads are the fastest dimension, so `Lanes` hold one value for each of `Heads` heads, and no
// softmax crosses lanes. With exactly four heads, `Channels` are `Wide`: a whole vector of adjacent
// channels, in which those four repeat.
template <int Heads, bool Wide = false>
struct Attender {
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

  /// Each channel's head's value.
  static HWY_INLINE Channels spread(Lanes heads) {
    if constexpr (Wide)
      return hn::BroadcastBlock<0>(hn::ResizeBitCast(kC, heads));
    else
      return heads;
  }

  /// Each head's sum of its channels.
  template <typename Vector>
  static HWY_INLINE Lanes fold(Vector sums) {
    if constexpr (hn::MaxLanes(hn::DFromV<Vector>()) == Heads) {
      return sums;
    } else {
      const hn::Half<hn::DFromV<Vector>> half;
      return fold(hn::LowerHalf(half, sums) + hn::UpperHalf(half, sums));
    }
  }

  HWY_INLINE Lanes scale() const {
    return hn::Set(kD, std::sqrt(static_cast<float>(p.heads) / static_cast<float>(p.width)));
  }
  HWY_INLINE Lanes kept(int64_t slot) const {
    return p.kept == nullptr ? hn::Set(kD, 1) : at(p.kept + slot);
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

  /// Calls `body(channel, support, rq, rk, rv)` with the places of a channel's operands, for the
  /// channels of `head`.
  template <typename Body>
  HWY_INLINE void for_each_channel(int64_t pair, int64_t head, const Body& body) const {
    const int64_t support = p.rows[pair] * p.width;
    for (int64_t axis = 0; axis < 3; ++axis) {
      const int64_t rq = p.table_start(0, pair, axis);
      const int64_t rk = p.table_start(1, pair, axis);
      const int64_t rv = p.table_start(2, pair, axis);
      for (int64_t c = axis * p.third() + head; c < (axis + 1) * p.third();
           c += Wide ? kLanes : p.heads) {
        [[clang::always_inline]] body(c, support + c, rq + c, rk + c, rv + c);
      }
    }
  }

  HWY_INLINE void softmax(int64_t query, float* scratch) const {
    float* const top = scratch;
    float* const total = scratch + p.heads;
    std::fill_n(top, p.heads, -std::numeric_limits<float>::infinity());
    std::fill_n(total, p.heads, 0.F);
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(hn::Max(at(top + head), at(p.weights + slot)), top + head);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put(at(p.weights + slot) - at(top + head), p.weights + slot);
    });
    float* const all = p.weights + query * p.neighbours * p.heads;
    for_each_vector(p.neighbours * p.heads, [&](int64_t c, int64_t n) {
      store(exp_of_negative(load(all + c, n)), all + c, n);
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
      put(fold(with_query + with_key) * scale(), p.weights + slot);
    });
    softmax(query, scratch);
    std::fill_n(out, p.width, 0.F);
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      const Channels weight = spread(at(p.weights + slot) * kept(slot));
      for_each_channel(pair, head, [&](auto c, auto support, auto, auto, auto rv) {
        add(weight, channels(p.in.v + support) + channels(tables + rv), out + c);
      });
    });
  }

  /// The gradient of one query's logits, before their scaling.
  HWY_INLINE void differentiate_logits(int64_t query, const float* of_out, float* of_logits,
                                       float* mean) const {
    std::fill_n(mean, p.heads, 0.F);
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      Channels sum = hn::Zero(kC);
      for_each_channel(pair, head, [&](auto c, auto support, auto, auto, auto rv) {
        sum = hn::MulAdd(channels(of_out + c),
                         channels(p.in.v + support) + channels(p.in.tables + rv), sum);
      });
      const Lanes of_weight = fold(sum) * kept(slot);
      put(of_weight, of_logits + slot);
      put(hn::MulAdd(of_weight, at(p.weights + slot), at(mean + head)), mean + head);
    });
    for_each_pair(query, [&](int64_t, int64_t slot, int64_t head) {
      put((at(of_logits + slot) - at(mean + head)) * at(p.weights + slot) * scale(),
          of_logits + slot);
    });
  }

  /// Adds one query's part to the gradients.
  HWY_INLINE void scatter(int64_t query, const float* of_out, const float* of_logits,
                          const LocalOperands& of) const {
    const int64_t row = query * p.width;
    for_each_pair(query, [&](int64_t pair, int64_t slot, int64_t head) {
      const Channels logit = spread(at(of_logits + slot));
      const Channels weight = spread(at(p.weights + slot) * kept(slot));
      for_each_channel(pair, head, [&](auto c, auto support, auto rq, auto rk, auto rv) {
        const Channels q = channels(p.in.q + row + c);
        const Channels k = channels(p.in.k + support);
        add(logit, k + channels(p.in.tables + rq), of.q + row + c);
        add(logit, q + channels(p.in.tables + rk), of.k + support);
        add(logit, q, of.tables + rq);
        add(logit, k, of.tables + rk);
        add(weight, channels(of_out + c), of.v + support);
        add(weight, channels(of_out + c), of.tables + rv);
      });
    });
  }
};

template <typename Body>
HWY_INLINE void with_attender(const LocalProblem& problem, const Body& body) {
  if (problem.heads == 4 && problem.third() % kLanes == 0) {
    body(Attender<4, /*Wide=*/true>{problem});
  } else {
    problem.heads % 4 == 0 ? body(Attender<4>{problem}) : body(Attender<1>{problem});
  }
}

void attend_locally(const LocalProblem& problem, int64_t begin, int64_t end, float* out) {
  std::vector<float> scratch(2 * problem.heads);
  with_attender(problem, [&](auto attender) {
    for (int64_t query = begin; query < end; ++query) {
      attender.attend(query, out + query * problem.width, scratch.data());
    }
  });
}

void attend_locally_backward(const LocalProblem& problem, int64_t begin, int64_t end,
                             const float* of_out, float* of_logits, LocalOperands of) {
  std::vector<float> scratch(problem.heads);
  with_attender(problem, [&](auto attender) {
    for (int64_t query = begin; query < end; ++query) {
      const float* const gradient = of_out + query * problem.width;
      attender.differentiate_logits(query, gradient, of_logits, scratch.data());
      attender.scatter(query, gradient, of_logits, of);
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

/// Queries share supports and table rows, so each thread sums those gradients for itself.
LocalKernel::Operands run_backward(const LocalProblem& problem, const LocalKernel::Operands& in,
                                   const Tensor& of_out, const Tensor& of_logits) {
  constexpr int64_t kMaxShares = 8;  // each has a copy of the supports' gradients
  const int64_t shares = std::min<int64_t>(kMaxShares, at::get_num_threads());
  const auto for_each_share = [&](const Tensor& like) {
    return at::zeros({shares, like.numel()}, at::kFloat).unflatten(1, like.sizes());
  };
  const Tensor of_q = at::zeros_like(in[0]);
  const Tensor of_k = for_each_share(in[1]);
  const Tensor of_v = for_each_share(in[2]);
  const Tensor of_tables = for_each_share(in[3]);
  at::parallel_for(0, shares, 1, [&](int64_t first, int64_t last) {
    HWY_DYNAMIC_DISPATCH(attend_locally_backward)(
        problem, problem.queries * first / shares, problem.queries * last / shares, floats(of_out),
        floats(of_logits),
        LocalKernel::pointers_to({of_q, of_k[first], of_v[first], of_tables[first]}));
  });
  return {of_q, of_k.sum(0), of_v.sum(0), of_tables.sum(0)};
}

}  // namespace

LocalKernel local_kernel() { return {run_forward, run_backward}; }

}  // namespace pointveil::nn::cpu
#endif
