#pragma once

#include <deque>
#include <future>

#include "pointveil/data/sampler.h"

namespace pointveil::data {

/// Prepares a sampler's batches a few at a time, with the samples spread over the threads.
///
/// For a GPU it prefetches while the previous batches train. On the CPU it does not: it alternates
/// with training, as an extra thread would stall all intra-op threads whenever it took one's core.
class DataLoader final : public BatchSource {
 public:
  /// Yields the batches with indices in [`first`, `end`).
  DataLoader(const Sampler& sampler, Sampler::Prepare prepare, int64_t first, int64_t end);

  /// Throws what `prepare` threw, for this batch or for one of the next few.
  Batch next() override;

 private:
  std::future<std::deque<Batch>> prefetch();
  std::deque<Batch> make(int64_t first, int64_t end) const;

  Sampler sampler_;
  Sampler::Prepare prepare_;
  int64_t next_to_make_;
  int64_t end_;
  std::deque<Batch> ready_;
  std::future<std::deque<Batch>> pending_;  // last, to be joined before the rest is destroyed
};

}  // namespace pointveil::data
