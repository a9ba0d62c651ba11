#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"
#include "pointveil/core/tensor.h"

namespace pointveil {

/// The process group of a data-parallel job. Each operation is collective: every rank must call it,
/// in the same order.
class Collective {
 public:
  virtual ~Collective() = default;
  virtual int64_t rank() const = 0;
  virtual int64_t size() const = 0;
  /// All-reduce: replaces `values`, in place, with their sum over the ranks.
  virtual void sum(const Tensor& values) = 0;
  /// A barrier: returns once all ranks have called it. Unlike `sum`, it does not busy-wait.
  virtual void barrier() { total(0); }

  /// Returns whether this is the leader, rank 0, which alone writes files and prints.
  bool is_leader() const { return rank() == 0; }
  /// All-reduce of one integer: returns the sum of `value` over the ranks.
  int64_t total(int64_t value);
  /// Replaces `values` with those of rank 0.
  void broadcast(const Tensor& values);
  /// All-gather: returns every rank's `value`, in the order of the ranks.
  std::vector<Json> gather(const Json& value);
};

/// Returns the group of a process that runs alone.
Collective& single_process();

/// Runs `work` on rank 0 of `context().collective` alone, as in a single process, and returns its
/// result on every rank.
Json run_on_leader(const std::function<Json()>& work);

/// Merges one JSON object from each rank: integers are added, arrays are concatenated, and any
/// other value is that of rank 0.
Json merged_over_ranks(const Json& result);

}  // namespace pointveil
