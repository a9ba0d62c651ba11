#include "pointveil/transforms/terrain_planes.h"

#include "pointveil/transforms/plane.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(FitPlane, MatchesWeightedLeastSquares) {
  Random random("plane");
  for (int trial = 0; trial < 20; ++trial) {
    const Tensor xyz = normal({9, 3}, random) * 10;
    const Tensor weights = at::rand({9}, random.generator()) + 0.1;
    const auto plane = transforms::fit_plane(transforms::points_in(xyz), elements<float>(weights));

    const Tensor design = at::constant_pad_nd(xyz.slice(1, 0, 2), {0, 1}, 1);
    const Tensor root = weights.sqrt().unsqueeze(1);
    const Tensor solution = at::linalg_pinv(design * root).mm(xyz.slice(1, 2) * root);
    const Tensor residuals = (xyz.slice(1, 2) - design.mm(solution)).flatten();
    EXPECT_NEAR(plane.slope_x, solution[0].item<float>(), 2e-3);
    EXPECT_NEAR(plane.slope_y, solution[1].item<float>(), 2e-3);
    EXPECT_NEAR(plane.height_of(transforms::points_in(xyz)[0]), residuals[0].item<float>(), 0.02);
  }
}

/// 20,000 points on a slope of 0.8. Every fourth is a leaf, and every hundredth other one is noise.
struct WoodedSlope {
  explicit WoodedSlope(Random& random)
      : xyz(at::rand({20'000, 3}, random.generator()) * at::tensor({80.F, 80.F, 0.F})) {
    const Tensor rows = at::arange(20'000);
    is_noise = rows % 100 == 1;
    heights = (2 + 20 * at::rand({20'000}, random.generator())) * (rows % 4 == 0) - 30 * is_noise;
    xyz.select(1, 2) += 50 + 0.8 * xyz.select(1, 0) + heights;
  }

  Tensor xyz, heights, is_noise;
};

TEST(TerrainPlanes, GiveTheHeightAboveASteepSlopeDespiteLeavesAndNoise) {
  Random random("slope");
  const WoodedSlope slope(random);
  const Tensor values = transforms::terrain_planes(slope.xyz, slope.is_noise);
  for (const int column : {0, 2, 4})
    EXPECT_LT((values.select(1, column) - slope.heights).abs().quantile(0.99).item<float>(), 0.05);
  EXPECT_NEAR(values.select(1, 6).median().item<float>(), 0.8, 0.01);
}

TEST(TerrainPlanes, IgnoreCellsThatHoldOnlyCanopy) {
  const auto xy = at::meshgrid({at::arange(1.F, 12.F, 2.F), at::arange(1.F, 12.F, 2.F)}, "ij");
  const Tensor xyz = at::stack({xy[0], xy[1], 0.5 * xy[0]}, 2);
  xyz[2][2][2] += 15;
  xyz[2][3][2] += 9;
  const Tensor values = transforms::terrain_planes(xyz.view({-1, 3}), at::zeros({36}, at::kBool));
  EXPECT_NEAR(values[2 * 6 + 2][0].item<float>(), 15, 0.1);
  EXPECT_NEAR(values[1 * 6 + 2][0].item<float>(), 0, 0.1);
}

TEST(TerrainPlanes, DoNotDependOnTheOrderOfThePoints) {
  Random random("order");
  const WoodedSlope slope(random);
  const Tensor xyz = (slope.xyz * 2).round() / 2;  // so that heights are tied
  const Tensor order = random.permutation(xyz.size(0));
  EXPECT_TRUE(
      transforms::terrain_planes(gather_rows(xyz, order), gather_rows(slope.is_noise, order))
          .equal(gather_rows(transforms::terrain_planes(xyz, slope.is_noise), order)));
}

}  // namespace
}  // namespace pointveil::test
