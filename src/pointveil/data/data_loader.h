#pragma once

#include <deque>
#include <future>

#include "pointveil/data/sampler.h"

namespace pointveil::data {

/// Makes a stream's batches a few at a time, with their samples shared among the threads.
///
/// For a GPU it works ahead, while the last are trained on. For the CPU it takes turns with the
/// training: a thread beside the ops' own would stall them all whenever it took one's core.
class DataLoader final : public BatchSource {
 public:
  /// Gives the batches from `first` up to `end`.
  DataLoader(const Sampler& stream, Sampler::Prepare prepare, int64_t first, int64_t end);

  /// Throws what `prepare` threw, for this batch or for one of the next few.
  Batch next() override;

 private:
  std::future<std::deque<Batch>> start_more();
  std::deque<Batch> make(int64_t first, int64_t end) const;

  Sampler stream_;
  Sampler::Prepare prepare_;
  int64_t next_to_make_;
  int64_t end_;
  std::deque<Batch> ready_;
  std::future<std::deque<Batch>> coming_;  // last, so that it ends before the rest goes
};

}  // namespace pointveil::data
