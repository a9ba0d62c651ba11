#include "pointveil/ops/shape_context.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

const ops::ShapeContextBins kInMetres{.radius = 0.15, .softening = 0.3};

std::vector<int64_t> bins_of(float x, float y, float z) {
  const Tensor xyz = at::tensor({0.F, 0.F, 0.F, x, y, z}).view({2, 3});
  return as_vector(ops::shape_context(xyz.slice(0, 0, 1), xyz, kInMetres)[0].nonzero());
}

TEST(ShapeContext, GivesTheValuesWorkedByHand) {
  using testing::ElementsAre;
  EXPECT_EQ(kInMetres.count(), 184);
  for_each_back_end([&] {
    EXPECT_THAT(bins_of(0.05, 0.02, 0.03), ElementsAre(1, 24 + 42));
    EXPECT_THAT(bins_of(-0.03, -0.10, -0.06), ElementsAre(20, 24 + 109));
    EXPECT_THAT(bins_of(0, 0, 0.0433), ElementsAre(0, 24 + 1));  // the first shell ends at 0.04341
    EXPECT_THAT(bins_of(0, 0, 0.0435), ElementsAre(1, 24 + 1));
    EXPECT_THAT(bins_of(0, 0, -0.149), ElementsAre(14, 24 + 124));
    EXPECT_THAT(bins_of(-0.01, 0, 0), ElementsAre(18, 24 + 100));  // on two edges
    EXPECT_THAT(bins_of(0.151, 0, 0), ElementsAre());
    EXPECT_THAT(bins_of(0, 0, 0), ElementsAre());
  });
}

TEST(ShapeContext, IsTheSameOnEveryBackEndForAnyPartitions) {
  for (int64_t seed = 0; seed < 6; ++seed) {
    Random random("contexts", {seed});
    const ops::ShapeContextBins bins{
        random.uniform(0.2, 1.5),
        random.uniform(0.1, 3),
        {{1 + random.below(5), 1 + random.below(9), 1 + random.below(5)}, {2, 4, 3}}};
    const Tensor xyz = normal({700, 3}, random);
    const Tensor queries = at::cat({xyz.slice(0, 0, 40), normal({20, 3}, random) * 4});
    Tensor expected;
    for_each_back_end([&] {
      const Tensor actual = ops::shape_context(queries, xyz, bins);
      if (!expected.defined()) expected = actual;
      EXPECT_TRUE(actual.any().item<bool>());
      EXPECT_TRUE(actual.equal(expected)) << seed;
    });
  }
}

}  // namespace
}  // namespace pointveil::test
