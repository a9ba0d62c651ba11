#include "pointveil/transforms/degrade.h"
#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/ground_plane.h"
#include "pointveil/transforms/low_noise.h"
#include "pointveil/transforms/scene_features.h"
#include "pointveil/transforms/terrain.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using transforms::find_low_noise;

/// `count` uniform points in the box from `corner` to `corner + size`, in voxels.
Tensor slab(int64_t count, const Vec3& corner, const Vec3& size, Random& random) {
  return (at::rand({count, 3}, random.generator()) * at::tensor(size) + at::tensor(corner))
      .to(at::kFloat);
}

Tensor hillside(double slope, Random& random) {
  Tensor ground = slab(30'000, {0, 0, 200}, {120, 120, 0.2}, random);
  ground.select(1, 2) += slope * ground.select(1, 0);
  return ground;
}

/// Single points and two clusters, 15 to 90 voxels below points of `ground`.
Tensor noise_below(const Tensor& ground, int64_t singles, Random& random) {
  const Tensor depths = slab(singles, {0, 0, 15}, {0, 0, 75}, random);
  return at::cat({ground.slice(0, 0, singles) - depths, slab(40, {30, 30, 170}, {3, 3, 2}, random),
                  slab(500, {70, 60, 150}, {20, 20, 2}, random)});
}

Tensor without_attributes(const Tensor& xyz) {
  return at::full({xyz.size(0), transforms::kAttributes}, NAN);
}

TEST(LowNoise, ChangesNoFeatureOfAnyOtherPoint) {
  for (int64_t seed = 0; seed < 6; ++seed) {
    Random random("noise", {seed});
    const Tensor ground = hillside(0.06 * static_cast<double>(seed), random);
    const Tensor noisy = at::cat({ground, noise_below(ground, 1 + 60 * seed, random)});
    EXPECT_TRUE(find_low_noise(noisy).equal(at::arange(noisy.size(0)) >= ground.size(0))) << seed;
    const Tensor features =
        transforms::local_features(noisy, without_attributes(noisy), find_low_noise(noisy));
    EXPECT_TRUE(all_finite(features));
    EXPECT_TRUE(features.slice(0, 0, ground.size(0))
                    .equal(transforms::local_features(ground, without_attributes(ground))));
  }
}

TEST(LowNoise, IsFoundUnderSolidGroundWhenShallowDenseOrPlanar) {
  Random random("plenty");
  const Tensor ground = hillside(0.3, random);
  const Tensor shallow = ground.slice(0, 0, 600) - slab(600, {0, 0, 5}, {0, 0, 4}, random);
  for (const Tensor& noise : {shallow, slab(900, {0, 0, 100}, {120, 120, 0}, random)}) {
    const Tensor is_noise = find_low_noise(at::cat({ground, noise}));
    EXPECT_FALSE(is_noise.slice(0, 0, ground.size(0)).any().item<bool>());
    EXPECT_GT(is_noise.slice(0, ground.size(0)).mean(at::kDouble).item<double>(), 0.99);
  }
}

TEST(GroundSlope, IsThatOfTheGroundAndNotOfWhatStandsOnIt) {
  Random random("slope");
  const Tensor xyz =
      at::cat({hillside(0.2, random), slab(9000, {0, 0, 230}, {60, 60, 30}, random)});
  const auto [along_x, along_y] = transforms::ground_slope(xyz, 6);
  EXPECT_NEAR(along_x, 0.2, 0.01);
  EXPECT_NEAR(along_y, 0, 0.01);
  EXPECT_EQ(transforms::ground_slope(xyz, 50)[0], 0);
}

TEST(LowNoise, IsNotTheFloorOfAYardOrGroundUnderForest) {
  Random random("real");
  const Tensor roof = slab(30'000, {0, 0, 60}, {120, 120, 0.2}, random);
  const Tensor over_yard = (roof.slice(1, 0, 2) - 60).abs().amax(1) < 9;
  const Tensor block = roof - over_yard.unsqueeze(1) * at::tensor({0.F, 0.F, 50.F});
  EXPECT_FALSE(find_low_noise(block).any().item<bool>());

  const Tensor forest = at::cat({slab(30'000, {0, 0, 50}, {120, 120, 20}, random),
                                 slab(1'200, {0, 0, 10}, {120, 120, 0.3}, random)});
  EXPECT_FALSE(find_low_noise(forest).any().item<bool>());
}

TEST(LowNoise, ChangesNeitherPaperFeaturesNorADetectorsPositions) {
  Random random("corner");
  const Tensor ground = hillside(0, random);
  const Tensor noisy = at::cat({ground, noise_below(ground, 20, random)});
  const auto cloud = [](const Tensor& xyz) {
    return PointCloud{.xyz = xyz, .fields = {{"attributes", without_attributes(xyz)}}};
  };
  const transforms::SceneInput paper{.voxel = 1};
  const auto features = [&](const Tensor& xyz) {
    return paper.for_inference(cloud(xyz)).fields.at("features").slice(0, 0, ground.size(0));
  };
  EXPECT_TRUE(near(features(noisy), features(ground)));

  const transforms::FrameInput detector{paper};
  EXPECT_TRUE(detector.without_augmentation(cloud(noisy))
                  .positions.equal(detector.without_augmentation(cloud(ground)).positions));
}

TEST(RandomTerrain, IsNeverSteeperThanAskedAndOftenCurved) {
  Random random("terrain");
  const Tensor positions = slab(2000, {-100, -100, 0}, {200, 200, 0}, random).to(at::kDouble);
  double steepest = 0;
  int curved = 0;
  for (int i = 0; i < 100; ++i) {
    const transforms::RandomTerrain terrain(0.5, 32, random);
    const auto rise = [&](const Vec3& step) {
      return (terrain.heights_at(positions + at::tensor(step)) - terrain.heights_at(positions)) /
             1e-4;
    };
    const Tensor along_x = rise({1e-4, 0, 0});
    steepest = std::max(steepest, along_x.hypot(rise({0, 1e-4, 0})).max().item<double>());
    curved += along_x.std().item<double>() > 0.02 ? 1 : 0;
    EXPECT_EQ(rise({0, 0, 5}).abs().max().item<double>(), 0);
  }
  EXPECT_LT(steepest, 0.501);
  EXPECT_GT(steepest, 0.4);
  EXPECT_GT(curved, 50);
}

TEST(RandomSubsample, KeepsTheFractionAndAllOfAFewLabels) {
  Random random("thin");
  PointCloud crop{.xyz = slab(8000, {}, {50, 50, 1}, random),
                  .fields = {{"label", at::zeros({8000}, at::kLong)}}};
  EXPECT_NEAR(transforms::random_subsample(crop, 0.125, random).size(), 1000, 100);
  EXPECT_EQ(transforms::random_subsample(crop, 1e-9, random).size(), 1);
  crop.fields["label"].slice(0, 10).fill_(-1);
  const PointCloud thinned = transforms::random_subsample(crop, 0.125, random);
  EXPECT_EQ(thinned.fields.at("label").eq(0).sum().item<int64_t>(), 10);
}

TEST(AddLowNoise, AddsPointsOnlyBelowAndMovesNone) {
  Random random("add");
  const PointCloud crop{.xyz = slab(500, {}, {50, 50, 0}, random),
                        .fields = {{"label", at::zeros({500}, at::kLong)}}};
  for (int i = 0; i < 20; ++i) {
    const PointCloud noisy = transforms::add_low_noise(crop, 0.5, random);
    EXPECT_TRUE(noisy.xyz.slice(0, 0, 500).equal(crop.xyz));
    const Tensor added = noisy.xyz.slice(0, 500).select(1, 2);
    EXPECT_LT(added.median().item<float>(), -0.8);
    EXPECT_GT(added.min().item<float>(), -52);
  }
}

TEST(SceneInput, DegradedUsesNoRandomNumbersWhenItIsOff) {
  Random used("off");
  Random unused("off");
  const PointCloud crop{.xyz = at::zeros({5, 3})};
  EXPECT_EQ(transforms::SceneInput().degraded(crop, used).size(), 5);
  EXPECT_EQ(used.bits(), unused.bits());
}

}  // namespace
}  // namespace pointveil::test
