#include "pointveil/metrics/confusion.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Confusion, MergesAndScores) {
  Confusion first(3);
  first.add(0, 0);
  first.add(0, 1);
  Confusion second(3);
  second.add(1, 1);
  second.add(1, 1);
  first += second;
  EXPECT_EQ(first.accuracy(), 75);
  EXPECT_EQ(first.accuracy_of(0), 50);
  EXPECT_EQ(first.iou_of(0), 50);
  EXPECT_EQ(first.iou_of(1), 200.0 / 3);
  EXPECT_EQ(first.iou_of(2), std::nullopt);
  EXPECT_EQ(first.accuracy_of(2), std::nullopt);
}

}  // namespace
}  // namespace pointveil::test
