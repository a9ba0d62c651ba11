#pragma once

#include <cmath>

#include "pointveil/nn/local_problem.h"

// What one thread of the GPU's local attention does. There is one for each query and head.

namespace pointveil::nn::gpu {

/// For sums that other threads add to as well.
POINTVEIL_ANYWHERE inline void add_shared(float* sum, float value) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, value);
#else
  *sum += value;
#endif
}

/// One head of one query.
struct QueryHead {
  /// The places of one channel's operands.
  struct Channel {
    int64_t query, support, rq, rk, rv;
  };

  POINTVEIL_ANYWHERE QueryHead(const LocalProblem& problem, int64_t thread)
      : p(problem), query(thread / problem.heads), head(thread % problem.heads) {}

  POINTVEIL_ANYWHERE float scale() const {
    return sqrtf(static_cast<float>(p.heads) / static_cast<float>(p.width));
  }
  POINTVEIL_ANYWHERE float kept(int64_t slot) const { return p.kept == nullptr ? 1 : p.kept[slot]; }

  /// Calls `body(pair, slot)` for each support. `slot` indexes [queries, neighbours, heads].
  template <typename Body>
  POINTVEIL_ANYWHERE void for_each_pair(const Body& body) const {
    for (int64_t pair = query * p.neighbours; pair < (query + 1) * p.neighbours; ++pair) {
      if (p.rows[pair] >= 0) body(pair, pair * p.heads + head);
    }
  }

  template <typename Body>
  POINTVEIL_ANYWHERE void for_each_channel(int64_t pair, const Body& body) const {
    for (int64_t axis = 0; axis < 3; ++axis) {
      const int64_t rq = p.table_start(0, pair, axis);
      const int64_t rk = p.table_start(1, pair, axis);
      const int64_t rv = p.table_start(2, pair, axis);
      for (int64_t c = axis * p.third() + head; c < (axis + 1) * p.third(); c += p.heads)
        body(Channel{query * p.width + c, p.rows[pair] * p.width + c, rq + c, rk + c, rv + c});
    }
  }

  const LocalProblem& p;
  int64_t query, head;
};

struct Attending {
  LocalProblem p;
  float* out;  ///< zeroed

  POINTVEIL_ANYWHERE void operator()(int64_t thread) const {
    const QueryHead own(p, thread);
    const LocalOperands& in = p.in;
    float top = -INFINITY;
    own.for_each_pair([&](int64_t pair, int64_t slot) {
      float logit = 0;
      own.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        logit +=
            in.q[c.query] * (in.k[c.support] + in.tables[c.rq]) + in.k[c.support] * in.tables[c.rk];
      });
      top = fmaxf(top, p.weights[slot] = logit * own.scale());
    });
    float total = 0;
    own.for_each_pair(
        [&](int64_t, int64_t slot) { total += p.weights[slot] = expf(p.weights[slot] - top); });
    own.for_each_pair([&](int64_t pair, int64_t slot) {
      const float weight = (p.weights[slot] /= total) * own.kept(slot);
      own.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        out[c.query] += weight * (in.v[c.support] + in.tables[c.rv]);
      });
    });
  }
};

struct AttendingBackward {
  LocalProblem p;
  const float* of_out;
  float* of_weights;  ///< scratch
  LocalOperands of;   ///< zeroed

  POINTVEIL_ANYWHERE void operator()(int64_t thread) const {
    const QueryHead own(p, thread);
    const LocalOperands& in = p.in;
    float mean = 0;
    own.for_each_pair([&](int64_t pair, int64_t slot) {
      float sum = 0;
      own.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        sum += of_out[c.query] * (in.v[c.support] + in.tables[c.rv]);
      });
      mean += p.weights[slot] * (of_weights[slot] = sum * own.kept(slot));
    });
    own.for_each_pair([&](int64_t pair, int64_t slot) {
      const float of_logit = p.weights[slot] * (of_weights[slot] - mean) * own.scale();
      const float weight = p.weights[slot] * own.kept(slot);
      own.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        of.q[c.query] += of_logit * (in.k[c.support] + in.tables[c.rq]);
        add_shared(of.k + c.support, of_logit * (in.q[c.query] + in.tables[c.rk]));
        add_shared(of.v + c.support, weight * of_out[c.query]);
        add_shared(of.tables + c.rq, of_logit * in.q[c.query]);
        add_shared(of.tables + c.rk, of_logit * in.k[c.support]);
        add_shared(of.tables + c.rv, weight * of_out[c.query]);
      });
    });
  }
};

}  // namespace pointveil::nn::gpu
