#include "pointveil/train/schedule.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Schedule, IsThePapersByDefault) {
  const Schedule schedule({}, /*samples=*/2560);  // ten steps an epoch
  EXPECT_EQ(schedule.steps(), 3000);
  EXPECT_DOUBLE_EQ(schedule.rate(9), 1e-6);
  EXPECT_NEAR(schedule.rate(50), 5.005e-4, 1e-12);
  EXPECT_NEAR(schedule.rate(2000), 5.005e-4, 1e-12);  // half-way through a cosine of 400 epochs
  EXPECT_EQ(schedule.rate(2009), schedule.rate(2000));
}

TEST(Schedule, TakesAStepThatMovesOnLessThanABatch) {
  const Schedule schedule({.length = 1, .batch = 32}, /*samples=*/1);
  EXPECT_EQ(schedule.steps(), 1);
  EXPECT_GT(schedule.rate(0), 1e-4);
}

}  // namespace
}  // namespace pointveil::test
