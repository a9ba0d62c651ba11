#include "pointveil/transforms/scene.h"

#include "pointveil/transforms/elastic.h"
#include "pointveil/transforms/scene_features.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using transforms::kAttributes;

TEST(Elastic, IsSmoothAndOfTheStatedSize) {
  Random random("elastic");
  const Tensor xyz = at::rand({4000, 3}, random.generator()) * 200 - 100;
  const Tensor both = at::cat({xyz, xyz + 0.1});
  const auto shifts = (transforms::distort_elastically(both, 6, 40, random) - both).chunk(2);
  // Two box filters of width 3 scale the deviation by (19/81)^1.5, and interpolation by about 0.9.
  EXPECT_NEAR(shifts[0].std().item<float>(), 0.9 * 40 * 0.1136, 0.6);
  EXPECT_LT((shifts[0] - shifts[1]).abs().max().item<float>(), 0.4);
}

TEST(LocalFeatures, MeasureHeightsAsBruteForceDoes) {
  Random random("heights");
  const Tensor xyz = at::rand({600, 3}, random.generator()) * at::tensor({150.F, 30.F, 20.F});
  const Tensor features = transforms::local_features(xyz, at::full({600, kAttributes}, NAN));
  const Tensor z = xyz.select(1, 2);
  const auto heights_around = [&](double side, double filler) {
    const Tensor cells = (xyz.slice(1, 0, 2) / side).floor();
    return at::where((cells.unsqueeze(1) - cells).abs().amax(2) <= 1, z, filler);
  };
  const auto check = [&](int64_t column, const Tensor& height) {
    EXPECT_TRUE(near(features.select(1, column), (4 * height).log1p() / 2)) << column;
  };
  for (int64_t column = 12; const double side : {1, 2, 8, 32}) {
    check(std::exchange(column, column + 2), z - heights_around(side, 99).amin(1));
  }
  check(19, heights_around(1, -1).amax(1) - z);
  EXPECT_EQ(features.slice(1, 0, 9).abs().sum().item<float>(), 0);
}

TEST(LocalFeatures, GiveTheGroundOfASlopeNoHeightAboveItsFloor) {
  const Tensor xy = at::cartesian_prod({at::arange(3.0), at::arange(3.0)}) + 0.5;
  const Tensor xyz = at::cat({xy, xy.slice(1, 0, 1) * 0.7}, 1);
  const Tensor middle = transforms::local_features(xyz, at::full({9, kAttributes}, NAN))[4];
  EXPECT_GT(middle[12].item<float>(), 0.5);
  EXPECT_EQ(middle[13].item<float>(), 0);
}

TEST(SceneInput, IsRigidWithoutJitterAndElasticDistortion) {
  Random random("rigid");
  const PointCloud crop{.xyz = normal({4, 3}, random),
                        .fields = {{"attributes", at::zeros({4, kAttributes})}}};
  const auto volume = [](const Tensor& xyz) {
    return (xyz.slice(0, 1) - xyz[0]).det().item<float>();
  };
  int flipped = 0;
  for (int i = 0; i < 40; ++i) {
    const Tensor xyz = transforms::SceneInput{.voxel = 0.5, .jitter = 0, .elastic = 0}
                           .for_training(crop, random)
                           .xyz;
    EXPECT_TRUE(near(at::pdist(xyz), 2 * at::pdist(crop.xyz), 1e-4));
    EXPECT_TRUE(near(xyz.select(1, 2).diff(), 2 * crop.xyz.select(1, 2).diff(), 1e-4));
    flipped += volume(xyz) * volume(crop.xyz) < 0 ? 1 : 0;
  }
  EXPECT_NEAR(flipped, 20, 10);
}

TEST(SceneInput, KeepsOneLatticeAndHidesDisabledChannels) {
  const transforms::SceneInput input{.voxel = 0.3, .features = "local", .colour = false};
  const Tensor xyz = at::tensor({0.F, 0.F, 0.F, 100.F, 90.F, 1.F}).view({2, 3});
  const PointCloud wide{{-30, 5e6, 7}, xyz, {{"attributes", at::ones({2, kAttributes})}}};
  const PointCloud whole = input.for_inference(wide);
  const PointCloud part = input.for_inference(wide.select(at::ones({1}, at::kLong)));
  EXPECT_TRUE(near(part.xyz[0] % 256, whole.xyz[1] % 256));
  EXPECT_THAT(as_vector(part.fields.at("features").slice(1, 0, 6)),
              testing::ElementsAre(0, 0, 0, 0, 1, 1));
}

}  // namespace
}  // namespace pointveil::test
