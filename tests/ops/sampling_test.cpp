#include "pointveil/ops/sampling.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

using testing::ElementsAre;

std::vector<int64_t> brute_force(const Tensor& xyz, int64_t count) {
  const Tensor points = xyz.to(at::kDouble);
  const Tensor distances = (points.unsqueeze(0) - points.unsqueeze(1)).square().sum(2);
  std::vector<int64_t> picks{0};
  while (std::ssize(picks) < count) {
    const Tensor chosen = at::tensor(picks);
    const Tensor nearest = distances.index_select(0, chosen).amin(0).index_fill(0, chosen, -1);
    picks.push_back(nearest.argmax().item<int64_t>());
  }
  return picks;
}

TEST(FarthestPoints, FpsEqualsBruteForceTiesIncluded) {
  Random random("sampling");
  for (int trial = 0; trial < 25; ++trial) {
    const int64_t size = 1 + random.below(150);
    const int64_t count = 1 + random.below(std::min<int64_t>(size, 40));
    const Tensor xyz = (3 * normal({size, 3}, random)).round();
    const auto expected = brute_force(xyz, count);
    for_each_back_end([&] { EXPECT_EQ(as_vector(ops::farthest_points(xyz, count)), expected); });
  }
}

TEST(FarthestPoints, MatchesTheReferenceOnALargeCloudWithDuplicatesAndAnOutlier) {
  Random random("large");
  const Tensor xyz = at::cat(
      {(2 * normal({6000, 3}, random)).round(), at::zeros({600, 3}), at::full({1, 3}, 1e7)});
  std::vector<int64_t> expected;
  for_each_back_end([&] {
    const std::vector<int64_t> picks =
        as_vector(ops::farthest_points(xyz, 1200));  // more than its distinct positions
    if (context().reference) expected = picks;
    EXPECT_EQ(picks, expected);
  });
}

TEST(FarthestPoints, TreatsPointsNearTheOriginLikeAnyOthers) {
  const Tensor cell = Random("cells").choose(64, 4096);
  const Tensor xyz =
      at::stack({cell % 16, cell.div(16, "floor") % 16, cell.div(256, "floor")}, 1).sub(8) / 1024.0;
  for_each_back_end([&] {
    EXPECT_EQ(as_vector(ops::farthest_points(xyz, 16)), brute_force(xyz, 16));
    EXPECT_EQ(as_vector(ops::farthest_points(xyz + 1, 16)), brute_force(xyz, 16));
  });
}

TEST(FarthestPoints, TakesEveryCoincidentPointBeforeRepeatingOne) {
  const Tensor line =
      at::tensor({0.F, 1.F, 0.F, 4.F, 4.F, 2.F, 1.F, 9.F}).unsqueeze(1).repeat({1, 3});
  for_each_back_end([&] {
    EXPECT_THAT(as_vector(ops::farthest_points(line, 8)), ElementsAre(0, 7, 3, 5, 1, 2, 4, 6));
    EXPECT_THAT(as_vector(ops::farthest_points(at::ones({8, 3}), 10)),
                ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 0, 1));
  });
}

TEST(FarthestPoints, RefusesBadClouds) {
  EXPECT_THAT([] { ops::farthest_points(at::zeros({0, 3}), 1); }, fails_with("holds 0"));
  EXPECT_THAT([] { ops::farthest_points(at::zeros({4, 2}), 1); }, fails_with("[N, 3]"));
  EXPECT_THAT([] { ops::farthest_points(at::full({4, 3}, NAN), 1); }, fails_with("not finite"));
}

}  // namespace
}  // namespace pointveil::test
