#include "pointveil/data/loader.h"

#include <ATen/Parallel.h>

#include "pointveil/core/error.h"
#include "pointveil/core/threads.h"

namespace pointveil::data {
namespace {

/// Preparing a batch costs a small part of training on it.
int64_t worker_count() { return 1 + at::get_num_threads() / 4; }

}  // namespace

Loader::Loader(Maker make, int64_t first, int64_t end)
    : make_(std::move(make)),
      next_to_give_(first),
      next_to_make_(first),
      end_(end),
      ahead_(1 + worker_count()) {
  for (int64_t i = 0; i < worker_count(); ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

Batch Loader::next() {
  std::unique_lock lock(mutex_);
  if (next_to_give_ >= end_) throw Error("the loader has no batch left");
  changed_.wait(lock, [&] { return claimed_.contains(next_to_give_); });
  std::future<Batch> batch = std::move(claimed_.extract(next_to_give_++).mapped());
  lock.unlock();
  changed_.notify_all();
  return batch.get();
}

void Loader::work(const std::stop_token& stop) {
  run_ops_serially();
  while (true) {
    std::packaged_task<Batch(int64_t)> job(std::ref(make_));
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return next_to_make_ < next_to_give_ + ahead_; });
    if (stop.stop_requested() || next_to_make_ >= end_) return;
    const int64_t index = next_to_make_++;
    claimed_[index] = job.get_future();
    lock.unlock();
    changed_.notify_all();
    job(index);
  }
}

}  // namespace pointveil::data
