#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "pointveil/core/batch.h"

namespace pointveil::data {

/// Makes batches ahead of their use, on threads of its own, and hands them out in order. What a
/// batch holds must depend on its index alone, so the number of threads changes no result.
class Loader final : public BatchSource {
 public:
  using Maker = std::function<Batch(int64_t index)>;

  /// Gives the batches from `first` up to `end`.
  Loader(Maker make, int64_t first, int64_t end);

  /// Throws what `make` threw for this batch.
  Batch next() override;

 private:
  void work(const std::stop_token& stop);

  Maker make_;
  int64_t next_to_give_;
  int64_t next_to_make_;
  int64_t end_;
  int64_t ahead_;
  std::map<int64_t, std::future<Batch>> claimed_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::jthread> workers_;  // last, so that they stop before the rest goes
};

}  // namespace pointveil::data
