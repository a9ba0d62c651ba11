#include "pointveil/ops/neighbours.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(NearestNeighbours, KnnEqualsBruteForceTiesIncluded) {
  Random random("neighbours");
  for (int trial = 0; trial < 30; ++trial) {
    const int64_t size = 1 + random.below(400) + (trial % 5 == 0 ? 2000 : 0);
    const int64_t k = 1 + random.below(std::min<int64_t>(size, 48));
    const Tensor xyz = (4 * normal({size, 3}, random)).round();
    const Tensor queries =
        (8 * normal({trial % 3 == 0 ? 300 : 9, 3}, random)).round();  // many queries use the tree
    const Tensor distances = (queries.unsqueeze(1) - xyz).square().sum(2).to(at::kLong);
    const Tensor order = (distances * size + at::arange(size)).argsort(int64_t{1}).narrow(1, 0, k);
    for_each_back_end([&] {
      const auto actual = ops::nearest_neighbours(queries, xyz, k);
      EXPECT_EQ(as_vector(actual.rows), as_vector(order));
      EXPECT_EQ(as_vector(actual.squared_distances), as_vector(distances.gather(1, order)));
    });
  }
}

TEST(NearestNeighbours, RepeatsTheNeighboursOfASmallCloud) {
  const Tensor xyz = at::tensor({5.F, 0.F, 0.F, 1.F, 0.F, 0.F}).view({2, 3});
  for_each_back_end([&] {
    EXPECT_THAT(as_vector(ops::nearest_neighbours(at::zeros({1, 3}), xyz, 5).rows),
                testing::ElementsAre(1, 0, 1, 0, 1));
  });
}

TEST(Scenes, AreSearchedSeparately) {
  Random random("scenes");
  const Tensor xyz = (3 * normal({700, 3}, random)).round();
  const ops::Scenes points{xyz, at::tensor({0, 2, 300, 700}, at::kLong)};
  const ops::Scenes queries{xyz.slice(0, 0, 400), at::tensor({0, 5, 5, 400}, at::kLong)};
  const Tensor same_scene = (at::arange(400).lt(5).unsqueeze(1) & at::arange(700).lt(2)) |
                            (at::arange(400).ge(5).unsqueeze(1) & at::arange(700).ge(300));
  const Tensor distances =
      (queries.xyz.unsqueeze(1) - xyz).square().sum(2).masked_fill(~same_scene, INFINITY);
  const auto [sorted, order] = distances.sort(/*stable=*/true, 1, false);

  for_each_back_end([&] {
    EXPECT_EQ(as_vector(ops::nearest_in_scenes(queries, points, 4).rows),
              as_vector(order.masked_fill(sorted.isinf(), -1).slice(1, 0, 4)));
    const ops::NeighbourLists lists = ops::within_radius(queries, points, 3);
    EXPECT_EQ(as_vector(lists.rows), as_vector(distances.lt(9).nonzero().select(1, 1)));
    EXPECT_EQ(as_vector(lists.offsets.diff()), as_vector(distances.lt(9).sum(1)));
  });
}

TEST(Interpolation, WeightsThreeSourcesByInverseSquaredDistance) {
  const Tensor sources = at::tensor({1.F, -2.F, 2.F, 50.F}).unsqueeze(1) * at::eye(3)[0];
  const Tensor features = at::tensor({6.F, 12.F, 24.F, 1000.F}).unsqueeze(1);
  // Weights 1, 1/4 and 1/4, over their sum of 3/2.
  EXPECT_TRUE(near(ops::Interpolation::between(sources, at::zeros({1, 3})).apply(features),
                   at::full({1, 1}, 10.0)));
}

}  // namespace
}  // namespace pointveil::test
