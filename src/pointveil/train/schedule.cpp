#include "pointveil/train/schedule.h"

#include <cmath>
#include <numbers>

namespace pointveil {

Schedule::Schedule(TrainOptions options, int64_t samples)
    : options_(std::move(options)), samples_(samples) {}

int64_t Schedule::steps() const {
  if (!counts_epochs()) return options_.length;
  return (options_.length * samples_ + options_.batch - 1) / options_.batch;
}

double Schedule::epochs(int64_t steps_done) const {
  return static_cast<double>(steps_done * options_.batch) / static_cast<double>(samples_);
}

double Schedule::rate(int64_t step) const {
  const double cosine = static_cast<double>(options_.length) / options_.stop_at;
  const double warmup = options_.warmup * cosine;
  const bool by_epoch = counts_epochs() && warmup >= 2;
  // Otherwise the rate is that of the step's middle, so that even a run of one step moves.
  const double middle = (static_cast<double>(step) + 0.5) / static_cast<double>(steps());
  const double time =
      by_epoch ? std::floor(epochs(step)) : middle * static_cast<double>(options_.length);
  const double level =
      time < warmup ? time / warmup : (1 + std::cos(std::numbers::pi * time / cosine)) / 2;
  return std::lerp(options_.lowest_rate, options_.rate, level);
}

}  // namespace pointveil
