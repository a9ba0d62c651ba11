#include "pointveil/train/schedule.h"

#include <cmath>
#include <numbers>

namespace pointveil {

Schedule::Schedule(TrainOptions options, int64_t samples)
    : options_(std::move(options)), samples_(samples) {
  if (!counts_epochs()) return;
  options_.length =
      std::max(options_.length, (options_.least_steps * options_.batch + samples - 1) / samples);
}

int64_t Schedule::steps() const {
  if (!counts_epochs()) return options_.length;
  return (options_.length * samples_ + options_.batch - 1) / options_.batch;
}

double Schedule::epochs(int64_t steps_done) const {
  return static_cast<double>(steps_done * options_.batch) / static_cast<double>(samples_);
}

/// By the middle of the step.
double Schedule::share_done(int64_t step) const {
  return (static_cast<double>(step) + 0.5) / static_cast<double>(steps());
}

double Schedule::cycle_level(int64_t step) const {
  const double time = share_done(step) * options_.stop_at;
  const double peak = options_.warmup;
  return (1 - std::cos(std::numbers::pi * (time < peak ? time / peak : (1 - time) / (1 - peak)))) /
         2;
}

double Schedule::momentum(int64_t step) const {
  return options_.one_cycle ? std::lerp(0.95, 0.85, cycle_level(step)) : 0.9;
}

double Schedule::rate(int64_t step) const {
  if (options_.one_cycle) {
    const bool rising = share_done(step) * options_.stop_at < options_.warmup;
    return std::lerp(rising ? options_.rate * options_.cycle_start : options_.lowest_rate,
                     options_.rate, cycle_level(step));
  }
  const double cosine = static_cast<double>(options_.length) / options_.stop_at;
  const double warmup = options_.warmup * cosine;
  const bool by_epoch = counts_epochs() && warmup >= 2;
  // Otherwise the rate is that of the step's middle, so that even a run of one step moves.
  const double middle = share_done(step);
  const double time =
      by_epoch ? std::floor(epochs(step)) : middle * static_cast<double>(options_.length);
  const double level =
      time < warmup ? time / warmup : (1 + std::cos(std::numbers::pi * time / cosine)) / 2;
  return std::lerp(options_.lowest_rate, options_.rate, level);
}

}  // namespace pointveil
