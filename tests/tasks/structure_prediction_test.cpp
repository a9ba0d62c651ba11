#include "pointveil/tasks/pretrain/structure/superpoints.h"
#include "pointveil/tasks/top_hat.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

/// The points of a level grid of `side` x `side` voxels: [side * side, 3].
Tensor level_grid(int64_t side) {
  const Tensor steps = at::arange(side, at::kFloat) + 0.5;
  return at::constant_pad_nd(at::cartesian_prod({steps, steps}), {0, 1});
}

TEST(TopHat, MatchesABruteForceOpeningOfASparseCloud) {
  constexpr int64_t kCells = 12;
  Random random("top-hat");
  const Tensor xyz = at::rand({90, 3}, random.generator()) * kCells * kTopHatCell;
  const Tensor is_noise = at::arange(90) % 9 == 0;
  const Tensor cells = (xyz.slice(1, 0, 2) / kTopHatCell).floor();
  const Tensor z = xyz.select(1, 2);
  const std::array<int64_t, 2> radii{1, 4};
  const Tensor heights = top_hat_heights(xyz, is_noise, radii);

  for (size_t column = 0; column < radii.size(); ++column) {
    Tensor opened = at::full({90}, -INFINITY);
    for (int64_t x = 0; x < kCells; ++x) {
      for (int64_t y = 0; y < kCells; ++y) {
        const Tensor in_window = (cells - at::tensor({x, y})).abs().amax(1) <= radii[column];
        const Tensor surface = z.masked_select(in_window & ~is_noise);
        if (surface.numel() > 0)
          opened = at::where(in_window, opened.maximum(surface.min()), opened);
      }
    }
    EXPECT_TRUE(
        heights.select(1, static_cast<int64_t>(column)).allclose((z - opened).nan_to_num(0, 0, 0)));
  }
}

TEST(TopHat, OrdinalHeightsCountThePowersOfTwoBelowAHeight) {
  // A point 3 voxels above level ground exceeds 1/4, 1/2, 1 and 2, whatever the window.
  const Tensor xyz = at::cat({level_grid(10), at::tensor({5.F, 5.F, 3.F}).unsqueeze(0)});
  const Tensor exceeds = ordinal_heights(xyz, at::zeros({101}, at::kBool), at::tensor({100L, 0L}));
  EXPECT_TRUE(exceeds[0].equal(at::arange(kOrdinalHeights) % kHeightThresholds < 4));
  EXPECT_FALSE(exceeds[1].any().item<bool>());
}

TEST(TopHat, OnlyAWindowWiderThanARoofMeasuresItsHeight) {
  const Tensor xyz = level_grid(40);
  const Tensor on_roof = (xyz.slice(1, 0, 2) - 20).abs().amax(1) < 6;
  xyz.select(1, 2).add_(7 * on_roof);
  const Tensor heights =
      top_hat_heights(xyz, at::zeros_like(on_roof), std::array<int64_t, 2>{1, 5});
  EXPECT_FALSE(heights.select(1, 0).any().item<bool>());
  EXPECT_TRUE(heights.select(1, 1).equal(7.0 * on_roof));
}

TEST(Superpoints, FollowShapeAndOnlyWithAWeightAlsoColour) {
  const Tensor floor = level_grid(24);
  const Tensor wall = floor.roll(1, 1) + at::tensor({30.F, 0.F, 0.F});
  const Tensor xyz = at::cat({floor, wall});
  const Tensor is_wall = xyz.select(1, 0) > 25;
  const Tensor is_painted = ~is_wall & (xyz.select(1, 1) < 12);
  const SuperpointGraph graph(xyz, is_painted.to(at::kFloat).unsqueeze(1).repeat({1, 3}));
  const auto together = [](const Tensor& ids) { return ids.unsqueeze(1) == ids; };
  EXPECT_TRUE(together(graph.partition(0.1F, 0)).equal(together(is_wall)));
  EXPECT_TRUE(together(graph.partition(0.1F, 1)).equal(together(is_wall + 2 * is_painted)));
}

TEST(Superpoints, DescriptorsMatchValuesWorkedByHand) {
  // Superpoint 3 is a rectangle of 10 x 5, turned about z, whose one long side is raised by 4.
  const Tensor xyz =
      at::tensor({0.F, 0.F, 1.F, 8.F, 6.F, 1.F, -3.F, 4.F, 5.F, 5.F, 10.F, 5.F, 9.F, 9.F, 9.F})
          .view({5, 3});
  const Tensor found =
      describe_superpoints(xyz, at::tensor({3L, 3L, 3L, 3L, 0L}), at::tensor({0L}));
  const Tensor lengths = at::tensor({2.F, 5.F, 2.5F, 2.F, 0.F, 4.F, 2.5F, 5.F, 2.F});
  EXPECT_TRUE(found[0].allclose((lengths / 2).asinh(), 1e-5, 1e-6));
}

}  // namespace
}  // namespace pointveil::test
