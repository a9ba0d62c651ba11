#include "pointveil/transforms/shape.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(ShapeInput, IgnoresPositionAndUnit) {
  Random random("shape");
  const Tensor xyz = normal({300, 3}, random).to(at::kDouble);
  const auto input = [](const Tensor& coordinates) {
    return transforms::ShapeInput{.points = 128}
        .for_inference(PointCloud::from_coordinates(coordinates))
        .xyz;
  };
  EXPECT_NEAR(input(xyz).norm(2, 1).max().item<float>(), 1, 1e-6);
  EXPECT_LT(input(xyz).mean(0).norm().item<float>(), 1e-6);
  for (const Tensor& moved : {xyz * 1e25, xyz * 1e-25, xyz + 5e6}) {
    EXPECT_TRUE(near(input(moved), input(xyz)));
  }
}

TEST(ShapeInput, StretchesAndShiftsEachAxisWithinItsBounds) {
  Random random("augment");
  const PointCloud corners{.xyz = at::cat({at::eye(3), -at::eye(3)})};
  Tensors scales;
  Tensors shifts;
  for (int i = 0; i < 300; ++i) {
    const Tensor xyz = transforms::ShapeInput{.points = 6}.for_training(corners, random).xyz;
    scales.push_back((xyz.amax(0) - xyz.amin(0)) / 2);
    shifts.push_back(xyz.mean(0));
  }
  EXPECT_NEAR(at::stack(scales).min().item<float>(), 2.0 / 3, 0.01);
  EXPECT_NEAR(at::stack(scales).max().item<float>(), 1.5, 0.01);
  EXPECT_NEAR(at::stack(shifts).min().item<float>(), -0.2, 0.01);
  EXPECT_NEAR(at::stack(shifts).max().item<float>(), 0.2, 0.01);
  EXPECT_NE(scales[0][0].item<float>(), scales[0][1].item<float>());
}

}  // namespace
}  // namespace pointveil::test
