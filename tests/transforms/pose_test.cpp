#include "pointveil/transforms/shape.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using transforms::Pose;

Tensor skewed_cloud(Random& random) {
  return normal({300, 3}, random).exp() * at::tensor({1.F, 3.F, 0.4F});
}

Tensor rotation(Random& random, bool about_z) {
  const Tensor generator = normal({3, 3}, random);
  if (about_z) generator.mul_(at::tensor({1.F, 1.F, 0.F}).outer(at::tensor({1.F, 1.F, 0.F})));
  return (generator - generator.t()).matrix_exp();
}

TEST(Pose, IsInvariantToTheAllowedRotationsButNotToReflection) {
  for (int64_t seed = 0; seed < 10; ++seed) {
    Random random("poses", {seed});
    const Tensor xyz = skewed_cloud(random);
    const auto posed = [](const Tensor& points, const char* orientation) {
      return Pose::of(points, orientation).normalise(points);
    };
    const Tensor rotated_about_z = xyz.mm(rotation(random, true)) * 1000 + 50;
    const Tensor rotated = xyz.mm(rotation(random, false));
    EXPECT_TRUE(near(posed(rotated, "any"), posed(xyz, "any"), 1e-3));
    EXPECT_TRUE(near(posed(rotated_about_z, "upright"), posed(xyz, "upright"), 1e-3));
    EXPECT_TRUE(near(posed(rotated_about_z, "upright").select(1, 2),
                     posed(xyz, "aligned").select(1, 2), 1e-3));
    EXPECT_FALSE(near(posed(-xyz, "any"), posed(xyz, "any"), 1e-2));
    EXPECT_NEAR(Pose::of(rotated_about_z).radius / Pose::of(xyz).radius, 1000, 0.1);
  }
}

TEST(Pose, IsFiniteForAPointALineAndAPlane) {
  Random random("flat");
  for (const auto& kept : {std::vector{0.F, 0.F, 0.F}, {1.F, 0.F, 0.F}, {1.F, 1.F, 0.F}}) {
    const Tensor xyz = normal({20, 3}, random) * at::tensor(kept);
    EXPECT_TRUE(all_finite(Pose::of(xyz, "any", &random).normalise(xyz)));
  }
}

TEST(ShapeInput, PutsOtherPointsInTheInputsFrame) {
  Random random("views");
  const PointCloud cloud{.xyz = skewed_cloud(random)};
  for (const bool in_voxels : {false, true}) {
    const transforms::ShapeInput input{
        .points = 300, .orientation = "any", .scale = 1.2, .in_voxels = in_voxels};
    const auto view = input.view(cloud, cloud.xyz.slice(0, 100), &random);
    EXPECT_TRUE(view.others.equal(view.input.xyz.slice(0, 100)));
    EXPECT_EQ(view.input.fields.contains("features"), in_voxels);
  }
}

}  // namespace
}  // namespace pointveil::test
