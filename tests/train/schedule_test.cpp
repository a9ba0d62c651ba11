#include "pointveil/train/schedule.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Schedule, DefaultsToThePapersWarmUpAndCosineDecay) {
  const Schedule schedule({}, /*samples=*/2560);  // ten steps an epoch
  EXPECT_EQ(schedule.steps(), 3000);
  EXPECT_DOUBLE_EQ(schedule.learning_rate(9), 1e-6);
  EXPECT_NEAR(schedule.learning_rate(50), 5.005e-4, 1e-12);
  EXPECT_NEAR(schedule.learning_rate(2000), 5.005e-4,
              1e-12);  // half-way through a cosine of 400 epochs
  EXPECT_EQ(schedule.learning_rate(2009), schedule.learning_rate(2000));
}

TEST(Schedule, RunsOneCycle) {
  const Schedule schedule({.length = 100'000,
                           .unit = "steps",
                           .lowest_rate = 1e-9,
                           .warmup = 0.3,
                           .stop_at = 1,
                           .one_cycle = true},
                          1);
  for (const auto& [step, rate, momentum] : {std::tuple{0, 1e-5, 0.95},
                                             {15'000, 5.05e-4, 0.9},
                                             {30'000, 1e-3, 0.85},
                                             {65'000, 5e-4, 0.9},
                                             {99'999, 1e-9, 0.95}}) {
    EXPECT_NEAR(schedule.learning_rate(step), rate, 1e-3 * rate);
    EXPECT_NEAR(schedule.momentum(step), momentum, 1e-5);
  }
}

TEST(Schedule, TakesOneStepAtAUsefulLearningRateOnLessThanABatch) {
  const Schedule schedule({.length = 1, .batch = 32}, /*samples=*/1);
  EXPECT_EQ(schedule.steps(), 1);
  EXPECT_GT(schedule.learning_rate(0), 1e-4);
}

TEST(Schedule, FollowsTheSizeOfTheDataBetweenItsBounds) {
  const TrainOptions options{.length = 10, .least_steps = 50, .most_steps = 300, .batch = 4};
  EXPECT_EQ(Schedule(options, 2).steps(), 50);
  EXPECT_EQ(Schedule(options, 40).steps(), 100);
  const Schedule bounded(options, 4000);
  EXPECT_EQ(bounded.steps(), 300);
  EXPECT_LT(bounded.learning_rate(299), options.rate / 6);  // the decay is not cut short
}

}  // namespace
}  // namespace pointveil::test
