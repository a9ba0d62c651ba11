#include <numbers>

#include "pointveil/metrics/indoor_ap.h"
#include "pointveil/metrics/waymo_ap.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

/// Two of these that are d apart have an IoU of (4 - d) / (4 + d).
Box at_x(double x, double yaw = 0) { return {{x, 0, 0}, {4, 2, 2}, yaw}; }
Tensor box_rows(const std::vector<Box>& all) { return as_tensor(all); }
Tensor scores(const std::vector<double>& values) { return at::tensor(values); }

TEST(IndoorAp, MatchesAWorkedExample) {
  IndoorAp ap;
  // By score: a hit; a duplicate; a box in an empty scene; IoU 1/3; a hit. One object is missed.
  ap.add(box_rows({at_x(0), at_x(10), at_x(20)}), box_rows({at_x(12), at_x(0), at_x(0.1)}),
         scores({0.6, 0.9, 0.8}));
  ap.add(box_rows({}), box_rows({at_x(0)}), scores({0.7}));
  ap.add(box_rows({at_x(5)}), box_rows({at_x(5)}), scores({0.5}));
  EXPECT_DOUBLE_EQ(*ap.at(0.25), 100 * (1 + 3. / 5 + 3. / 5) / 4);
  EXPECT_DOUBLE_EQ(*ap.at(0.5), 100 * (1 + 2. / 5) / 4);
  EXPECT_DOUBLE_EQ(*ap.recall_at(0.25), 75);
  EXPECT_EQ(IndoorAp().at(0.25), std::nullopt);
}

TEST(IndoorAp, CountsABoxWhoseBestGroundTruthIsMatchedAsAFalsePositive) {
  IndoorAp ap;
  ap.add(box_rows({at_x(0), at_x(1)}), box_rows({at_x(0), at_x(0.2)}), scores({0.9, 0.8}));
  EXPECT_DOUBLE_EQ(*ap.at(0.25), 50);
}

TEST(AveragePrecision, Is100ForTheGroundTruthItself) {
  const std::vector<Box> boxes{{{-49.3915, 17.5002, 0}, {6.41644, 2.78625, 2}, 3.13511},
                               at_x(3, 1)};
  IndoorAp indoors;
  indoors.add(box_rows(boxes), box_rows(boxes), scores({1, 1}));
  EXPECT_EQ(indoors.at(0.5), 100);
  WaymoAp outdoors(0.7, ops::Overlap::kVolume);
  outdoors.add({{boxes[0], "", 9}, {boxes[1], "", 9}}, box_rows(boxes), scores({1, 1}));
  EXPECT_NEAR(outdoors.at_level(2)->aph, 100, 1e-9);
}

TEST(WaymoAp, MatchesAWorkedExample) {
  WaymoAp ap(0.7, ops::Overlap::kVolume);
  // Two easy objects, one of few points, one labelled hard, and one without points.
  const std::vector<Object> truth{{at_x(0), "", 6},
                                  {at_x(10), "", 50},
                                  {at_x(20), "", 5},
                                  {at_x(30), "", 50, 2},
                                  {at_x(40), "", 0}};
  // By score: a hit; on the discarded object; a hit facing backwards; a hit on the one of few
  // points.
  ap.add(truth, box_rows({at_x(0), at_x(40), at_x(10, std::numbers::pi), at_x(20)}),
         scores({0.9, 0.7, 0.5, 0.3}));

  // Level 2 has precision 1 up to recall 1/4 and 3/4 up to 3/4, with a ramp over 0.05 between.
  EXPECT_NEAR(ap.at_level(2)->ap, 100 * (0.25 + 0.05 * 0.875 + 0.45 * 0.75), 1e-6);
  EXPECT_NEAR(ap.at_level(2)->aph, 100 * (0.25 + 0.05 * 0.75 + 0.45 * 0.5), 1e-6);
  // At level 1 the recalls are 1/2 and 1, and the last match is still a true positive.
  EXPECT_NEAR(ap.at_level(1)->ap, 100 * (0.5 + 0.05 * 0.875 + 0.45 * 0.75), 1e-6);
  EXPECT_NEAR(ap.at_level(1)->aph, 100 * (0.5 + 0.05 * 0.75 + 0.45 * 0.5), 1e-6);
}

TEST(WaymoAp, UsesHungarianAndNotGreedyMatching) {
  WaymoAp ap(0.5, ops::Overlap::kVolume);
  // The higher-scoring box is nearer the first object, which is the only one that the other can
  // match.
  ap.add({{at_x(0), "", 9}, {at_x(1.5), "", 9}}, box_rows({at_x(0.6), at_x(-0.5)}),
         scores({0.9, 0.8}));
  EXPECT_NEAR(ap.at_level(2)->ap, 100, 1e-9);
}

TEST(WaymoAp, IgnoresHeightInBevAndBoxesOnNeutralObjects) {
  const std::vector<Object> truth{{at_x(0), "", 3},
                                  {.box = at_x(10), .points = 9, .neutral = true}};
  const Tensor predicted = box_rows({at_x(10), {{0, 0, 1}, {4, 2, 2}}});
  for (const auto& [overlap, expected] :
       {std::pair{ops::Overlap::kBev, 100}, {ops::Overlap::kVolume, 0}}) {
    WaymoAp ap(0.5, overlap);
    ap.add(truth, predicted, scores({0.9, 0.8}));
    ap.add({}, box_rows({}), scores({}));
    EXPECT_NEAR(ap.at_level(2)->ap, expected, 1e-9);
    EXPECT_FALSE(ap.at_level(1).has_value());
  }
}

}  // namespace
}  // namespace pointveil::test
