#pragma once

#include <chrono>

#include "pointveil/core/threads.h"
#include "pointveil/encoders/point_umae.h"
#include "pointveil/tasks/pretrain/mae/reconstruction.h"
#include "pointveil/train/trainer.h"

namespace pointveil {

/// Calls `work` repeatedly for at least `total` seconds, and returns the median time of a call.
inline double median_seconds(double total, const std::function<void()>& work) {
  std::vector<double> seconds;
  while (total > 0) {
    const auto start = std::chrono::steady_clock::now();
    work();
    total -= seconds.emplace_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

/// Pre-trains the recipe `umae`, without stochastic depth, on random points of a sphere.
class PaperTraining : private BatchSource {
 public:
  explicit PaperTraining(int64_t batch) : trainer_(task_, {.batch = batch}, 100 * batch) {
    task_.initialise(0);
  }

  void step() { trainer_.step(*this); }

 private:
  Batch next() override {
    std::vector samples(trainer_.options().batch, Sample(PointCloud()));
    parallel_for_each(std::ssize(samples), [&](int64_t i) {
      Random random("shape", {trainer_.steps_done(), i});
      samples[i].cloud.xyz = l2_normalise_rows(at::randn({2048, 3}, random.generator()));
      task_.prepare(samples[i], random);
    });
    return Batch(samples);
  }

  Reconstruction task_{std::make_shared<PointUmae>(PointUmaeOptions{.drop_path = 0}),
                       {.drop_path = 0}};
  Trainer trainer_;
};

}  // namespace pointveil
