#include "pointveil/data/data_loader.h"

#include <ATen/Parallel.h>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/containers.h"

namespace pointveil::data {

DataLoader::DataLoader(const Sampler& sampler, Sampler::Prepare prepare, int64_t first, int64_t end)
    : sampler_(sampler),
      prepare_(std::move(prepare)),
      next_to_make_(first),
      end_(end),
      pending_(prefetch()) {}

Batch DataLoader::next() {
  if (ready_.empty()) {
    ready_ = pending_.get();
    pending_ = prefetch();
  }
  if (ready_.empty()) throw Error("the loader has no batch left");
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

std::future<std::deque<Batch>> DataLoader::prefetch() {
  constexpr int64_t kSamplesPerThread = 3;  // so that the threads finish at about the same time
  const int64_t batch_size = sampler_.batch / (sampler_.ranks * sampler_.parts);
  const int64_t count = (kSamplesPerThread * at::get_num_threads() + batch_size - 1) / batch_size;
  const int64_t first = std::exchange(next_to_make_, std::min(end_, next_to_make_ + count));
  return std::async(context().device.is_cpu() ? std::launch::deferred : std::launch::async,
                    [this, first, end = next_to_make_, caller_context = context()] {
                      const ContextScope scope(caller_context);
                      return make(first, end);
                    });
}

std::deque<Batch> DataLoader::make(int64_t first, int64_t end) const {
  std::vector<Sampler::Draw> draws;
  std::vector<size_t> starts{0};
  for (int64_t index = first; index < end; ++index) {
    append(draws, sampler_.draws(index));
    starts.push_back(draws.size());
  }
  std::vector samples(draws.size(), Sample(PointCloud()));
  parallel_for_each(std::ssize(draws),
                    [&](int64_t i) { samples[i] = prepare_(draws[i].item, draws[i].random); });

  std::deque<Batch> batches;
  for (size_t i = 1; i < starts.size(); ++i)
    batches.emplace_back(std::span(samples).subspan(starts[i - 1], starts[i] - starts[i - 1]));
  return batches;
}

}  // namespace pointveil::data
