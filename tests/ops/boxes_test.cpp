#include "pointveil/ops/boxes.h"

#include <numbers>

#include "pointveil/ops/box_groups.h"
#include "pointveil/ops/neighbours.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using ops::Overlap;

using std::numbers::pi;

Tensor rows(const std::vector<Box>& boxes) { return as_tensor(boxes); }

double iou(const Box& a, const Box& b, Overlap overlap = Overlap::kVolume) {
  const double a_with_b = ops::box_ious(rows({a}), rows({b}), overlap).item<double>();
  EXPECT_NEAR(a_with_b, ops::box_ious(rows({b}), rows({a}), overlap).item<double>(), 1e-9);
  return a_with_b;
}

Tensor random_boxes(int64_t count, Random& random) {
  const Tensor values = normal({count, 7}, random).to(at::kDouble);
  return boxes_of(centres_of(values) / 2, sizes_of(values).abs() + 0.5, yaws_of(values) * 2);
}

TEST(BoxIous, AreOneForTheSameBoxAndZeroAcrossAFace) {
  const Box reported{{-49.3915, 17.5002, 0}, {6.41644, 2.78625, 2}, 3.13511};
  EXPECT_NEAR(iou(reported, reported), 1, 1e-9);
  EXPECT_NEAR(iou({{}, {1, 1, 1}, pi / 4}, {{}, {1, 1, 1}, -pi / 4}), 1, 1e-9);
  for (const double yaw : {0., 0.3, pi / 2}) {
    EXPECT_EQ(iou({{}, {2, 1, 1}, yaw}, {rotated_about_z({2, 0, 0}, yaw), {2, 1, 1}, yaw}), 0);
    EXPECT_EQ(iou({{}, {2, 1, 1}, yaw}, {{0, 0, 1}, {2, 1, 1}, yaw}), 0);
  }
  const Box on_a_map{{500'000.25, 5'000'000.5, 100}, {0.5, 0.3, 1}, 1};
  EXPECT_NEAR(iou(on_a_map, on_a_map), 1, 1e-9);
}

TEST(BoxIous, GiveTheValuesWorkedByHand) {
  // A square and itself at 45° share an octagon of 2(√2 - 1).
  EXPECT_NEAR(iou({{}, {1, 1, 1}}, {{}, {1, 1, 1}, pi / 4}), 1 / std::numbers::sqrt2, 1e-12);
  const Box low{{}, {4, 2, 2}};
  const Box high{{1, 0, 1}, {2, 4, 2}, pi / 2};
  EXPECT_NEAR(iou(low, high, Overlap::kBev), 6. / 10, 1e-12);
  EXPECT_NEAR(iou(low, high), 6. / 26, 1e-12);
  EXPECT_NEAR(ops::box_gious(rows({low}), rows({high})).item<double>(), 6. / 26 - 4. / 30, 1e-12);
  EXPECT_EQ(ops::box_ious(rows({}), rows({low}), Overlap::kVolume).sizes(),
            (at::IntArrayRef{0, 1}));
}

TEST(PairedGious, AgreeWithTheMatrixAndWithFiniteDifferences) {
  Random random("boxes");
  const Tensor a = random_boxes(40, random);
  const Tensor b = random_boxes(40, random);
  EXPECT_TRUE(near(ops::paired_gious(a, b), ops::box_gious(a, b).diagonal(), 1e-10));
  const Tensor direction = normal({40, 7}, random).to(at::kDouble);
  const Tensor x = a.clone().requires_grad_();
  ops::paired_gious(x, b).sum().backward();
  const auto moved = [&](double step) { return ops::paired_gious(a + step * direction, b); };
  EXPECT_TRUE(near((x.grad() * direction).sum(1), (moved(1e-7) - moved(-1e-7)) / 2e-7, 1e-5));

  const Tensor aligned = ops::axis_aligned_boxes(a).requires_grad_();
  ops::paired_gious(aligned, aligned.detach()).sum().backward();
  EXPECT_LT(aligned.grad().abs().max().item<double>(), 10);
}

TEST(Suppress, NmsKeepsBoxesOverlappedOnlyBySuppressedBoxesOrOtherGroups) {
  // Boxes 1 apart have an IoU of 1/3.
  const auto at_x = [](double x) { return Box{{x, 0, 0}, {2, 1, 1}}; };
  const Tensor boxes = rows({at_x(2), at_x(0), at_x(1), at_x(0)});
  const Tensor scores = at::tensor({0.5, 0.9, 0.7, 0.6});
  const auto kept = [&](const std::vector<int64_t>& groups, double iou_threshold) {
    return as_vector(
        ops::suppress(boxes, scores, at::tensor(groups), iou_threshold, Overlap::kVolume));
  };
  EXPECT_THAT(kept({0, 0, 0, 0}, 0.25), testing::ElementsAre(1, 0));
  EXPECT_THAT(kept({0, 0, 0, 1}, 0.25), testing::ElementsAre(1, 3, 0));
  EXPECT_THAT(kept({0, 0, 0, 0}, 0.4), testing::ElementsAre(1, 2, 0));
}

TEST(OverlappingGroups, HoldEveryBoxOnceAndEveryPairThatOverlaps) {
  Random random("groups");
  const Tensor spread = at::tensor({40., 40., 1., 1., 1., 1., 1.});
  const Tensor a = random_boxes(150, random) * spread;
  const Tensor b = random_boxes(400, random) * spread;
  const std::vector<ops::BoxGroup> groups = ops::overlapping_groups(a, b);
  std::array<int64_t, 3> counts{};
  for (const auto& [rows_a, rows_b] : groups) {
    const Tensor ious = ops::box_ious(gather_rows(a, at::tensor(rows_a, at::kLong)),
                                      gather_rows(b, at::tensor(rows_b, at::kLong)), Overlap::kBev);
    counts = {counts[0] + ious.size(0), counts[1] + ious.size(1),
              counts[2] + ious.gt(0).sum().item<int64_t>()};
  }
  EXPECT_THAT(counts,
              testing::ElementsAre(150, 400,
                                   ops::box_ious(a, b, Overlap::kBev).gt(0).sum().item<int64_t>()));
  EXPECT_GT(counts[2], 50);
  EXPECT_GT(groups.size(), 100);
}

TEST(PointsInBoxes, FollowACounterClockwiseYaw) {
  const Tensor xyz = at::tensor({2.F, 1.F, 0.F, 2.F, -1.F, 0.F, 2.F, 1.F, 0.6F}).view({3, 3});
  const Tensor inside = ops::points_in_boxes(xyz, rows({{{1, 0, 0}, {4, 0.5, 1}, pi / 4}}));
  EXPECT_THAT(as_vector(inside.to(at::kLong).flatten()), testing::ElementsAre(1, 0, 0));
}

TEST(BallQuery, TakesTheFirstPointsInTheRadiusAndPadsWithTheFirst) {
  Random random("balls");
  const Tensor xyz = normal({2, 150, 3}, random);
  const Tensor queries = normal({2, 30, 3}, random) * 1.5;
  std::vector<int64_t> expected;
  for (int64_t scene = 0; scene < 2; ++scene) {
    for (const Tensor& query : queries[scene].unbind()) {
      std::vector hits = as_vector(((xyz[scene] - query).norm(2, 1) < 0.9).nonzero().flatten());
      hits.resize(6, hits.empty() ? 0 : hits[0]);
      for (const int64_t hit : hits) expected.push_back(150 * scene + hit);
    }
  }
  for_each_back_end([&] {
    const Tensor actual =
        ops::ball_query(ops::Scenes::stacked(queries), ops::Scenes::stacked(xyz), 0.9, 6);
    EXPECT_EQ(as_vector(actual.flatten()), expected);
  });
}

}  // namespace
}  // namespace pointveil::test
