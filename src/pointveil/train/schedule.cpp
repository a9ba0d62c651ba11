#include "pointveil/train/schedule.h"

#include <cmath>
#include <numbers>

namespace pointveil {

Schedule::Schedule(TrainOptions options, int64_t samples)
    : options_(std::move(options)), samples_(samples) {
  if (!counts_epochs()) return;
  if (options_.adapts_gently())
    options_.least_steps = std::min(options_.least_steps, options_.adaptation_steps);
  options_.length =
      std::max(options_.length, (options_.least_steps * options_.batch + samples - 1) / samples);
  if (options_.most_steps == 0 || steps() <= options_.most_steps) return;
  options_.unit = "steps";
  options_.length = options_.most_steps;
}

int64_t Schedule::steps() const {
  if (!counts_epochs()) return options_.length;
  return (options_.length * samples_ + options_.batch - 1) / options_.batch;
}

double Schedule::epochs(int64_t steps_done) const {
  return static_cast<double>(steps_done * options_.batch) / static_cast<double>(samples_);
}

/// The fraction of the run that is done at the middle of this step.
double Schedule::fraction_done(int64_t step) const {
  return (static_cast<double>(step) + 0.5) / static_cast<double>(steps());
}

double Schedule::cycle_level(int64_t step) const {
  const double time = fraction_done(step) * options_.stop_at;
  const double peak = options_.warmup;
  return (1 - std::cos(std::numbers::pi * (time < peak ? time / peak : (1 - time) / (1 - peak)))) /
         2;
}

double Schedule::momentum(int64_t step) const {
  return options_.one_cycle ? std::lerp(0.95, 0.85, cycle_level(step)) : 0.9;
}

double Schedule::learning_rate(int64_t step) const {
  if (options_.one_cycle) {
    const bool rising = fraction_done(step) * options_.stop_at < options_.warmup;
    return std::lerp(rising ? options_.rate * options_.cycle_start : options_.lowest_rate,
                     options_.rate, cycle_level(step));
  }
  const double cosine_length = static_cast<double>(options_.length) / options_.stop_at;
  const double warmup = options_.warmup * cosine_length;
  const bool by_epoch = counts_epochs() && warmup >= 2;
  // A per-step schedule is read at the step's middle, so that even a run of one step learns.
  const double middle = fraction_done(step);
  const double time =
      by_epoch ? std::floor(epochs(step)) : middle * static_cast<double>(options_.length);
  const double level =
      time < warmup ? time / warmup : (1 + std::cos(std::numbers::pi * time / cosine_length)) / 2;
  return std::lerp(options_.lowest_rate, options_.rate, level);
}

}  // namespace pointveil
