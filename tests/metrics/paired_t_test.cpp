#include "pointveil/metrics/paired_t.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Gain, IsAPairedTTest) {
  // The gains 1, 2 and 3 have a deviation of 1, so the interval's half-width is 4.303 / √3.
  const std::array control{50.0, 60.0, 70.0};
  const Gain small = Gain::of(std::array{51.0, 62.0, 73.0}, control);
  EXPECT_DOUBLE_EQ(small.mean, 2);
  EXPECT_NEAR(small.noise.value_or(0), 2.484, 1e-3);
  EXPECT_EQ(small.verdict(), "within the noise");
  EXPECT_EQ(Gain::of(std::array{52.0, 63.0, 74.0}, control).verdict(), "pre-training helped");
  EXPECT_EQ(Gain::of(control, std::array{52.0, 63.0, 74.0}).verdict(), "pre-training hurt");
  EXPECT_EQ(Gain::of(control, control).verdict(), "within the noise");
  EXPECT_EQ(Gain::of(std::array{90.0}, std::array{10.0}).verdict(), "one seed cannot tell");
  EXPECT_EQ(ScoreStats::of(control).deviation, 10);
}

}  // namespace
}  // namespace pointveil::test
