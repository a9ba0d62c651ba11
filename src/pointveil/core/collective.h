#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// The processes that do one job together. All of them call its functions, in the same order.
class Collective {
 public:
  virtual ~Collective() = default;
  virtual int64_t rank() const = 0;
  virtual int64_t size() const = 0;
  /// Replaces `values` with their sum over the ranks.
  virtual void sum(const Tensor& values) = 0;
  /// Returns once all have called it. Unlike `sum`, it leaves the core free while it waits.
  virtual void meet() { total(0); }

  /// Whether this is the rank that writes and prints.
  bool leads() const { return rank() == 0; }
  int64_t total(int64_t own);
  /// Replaces `values` with the leader's.
  void broadcast(const Tensor& values);
  /// Every rank's value, by rank.
  std::vector<Json> gather(const Json& own);
};

/// A process on its own.
Collective& single_process();

/// The leader of `context().collective` does `work` as if it were alone, and all get the result.
Json by_leader(const std::function<Json()>& work);

/// The ranks' results as one: whole numbers are added, lists joined, and the rest the leader's.
Json merged_over_ranks(const Json& own);

}  // namespace pointveil
