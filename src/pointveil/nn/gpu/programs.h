#pragma once

#include <cmath>

#include "pointveil/nn/local_problem.h"

// The bodies of the GPU kernels of local attention. There is one thread for each query and head.

namespace pointveil::nn::gpu {

/// An atomic add, for sums that other threads add to as well.
POINTVEIL_ANYWHERE inline void atomic_add(float* sum, float value) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, value);
#else
  *sum += value;
#endif
}

/// One head of one query.
struct QueryHead {
  /// The offsets of one channel's operands.
  struct Channel {
    int64_t query, support, rq, rk, rv;
  };

  POINTVEIL_ANYWHERE QueryHead(const LocalProblem& problem, int64_t thread)
      : p(problem), query(thread / problem.heads), head(thread % problem.heads) {}

  POINTVEIL_ANYWHERE float scale() const {
    return sqrtf(static_cast<float>(p.heads) / static_cast<float>(p.width));
  }
  POINTVEIL_ANYWHERE float dropout_mask(int64_t slot) const {
    return p.dropout_mask == nullptr ? 1 : p.dropout_mask[slot];
  }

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
      for (int64_t c = axis * p.axis_width() + head; c < (axis + 1) * p.axis_width(); c += p.heads)
        body(Channel{query * p.width + c, p.rows[pair] * p.width + c, rq + c, rk + c, rv + c});
    }
  }

  const LocalProblem& p;
  int64_t query, head;
};

/// The forward pass.
struct Attending {
  LocalProblem p;
  float* out;  ///< zeroed

  POINTVEIL_ANYWHERE void operator()(int64_t thread) const {
    const QueryHead item(p, thread);
    const LocalOperands& in = p.in;
    float maximum = -INFINITY;
    item.for_each_pair([&](int64_t pair, int64_t slot) {
      float logit = 0;
      item.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        logit +=
            in.q[c.query] * (in.k[c.support] + in.tables[c.rq]) + in.k[c.support] * in.tables[c.rk];
      });
      maximum = fmaxf(maximum, p.weights[slot] = logit * item.scale());
    });
    float total = 0;
    item.for_each_pair(
        [&](int64_t, int64_t slot) { total += p.weights[slot] = expf(p.weights[slot] - maximum); });
    item.for_each_pair([&](int64_t pair, int64_t slot) {
      const float weight = (p.weights[slot] /= total) * item.dropout_mask(slot);
      item.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        out[c.query] += weight * (in.v[c.support] + in.tables[c.rv]);
      });
    });
  }
};

/// The backward pass.
struct AttendingBackward {
  LocalProblem p;
  const float* grad_out;
  float* grad_weights;  ///< scratch
  LocalOperands grads;  ///< zeroed

  POINTVEIL_ANYWHERE void operator()(int64_t thread) const {
    const QueryHead item(p, thread);
    const LocalOperands& in = p.in;
    float mean = 0;
    item.for_each_pair([&](int64_t pair, int64_t slot) {
      float sum = 0;
      item.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        sum += grad_out[c.query] * (in.v[c.support] + in.tables[c.rv]);
      });
      mean += p.weights[slot] * (grad_weights[slot] = sum * item.dropout_mask(slot));
    });
    item.for_each_pair([&](int64_t pair, int64_t slot) {
      const float grad_logit = p.weights[slot] * (grad_weights[slot] - mean) * item.scale();
      const float weight = p.weights[slot] * item.dropout_mask(slot);
      item.for_each_channel(pair, [&](const QueryHead::Channel& c) {
        grads.q[c.query] += grad_logit * (in.k[c.support] + in.tables[c.rq]);
        atomic_add(grads.k + c.support, grad_logit * (in.q[c.query] + in.tables[c.rk]));
        atomic_add(grads.v + c.support, weight * grad_out[c.query]);
        atomic_add(grads.tables + c.rq, grad_logit * in.q[c.query]);
        atomic_add(grads.tables + c.rk, grad_logit * in.k[c.support]);
        atomic_add(grads.tables + c.rv, weight * grad_out[c.query]);
      });
    });
  }
};

}  // namespace pointveil::nn::gpu
