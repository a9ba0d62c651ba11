#include <set>

#include "pointveil/data/scenes/training_labels.h"
#include "support/scans.h"

namespace pointveil::test {
namespace {

using data::LabelBudget;

TEST(LabelSelection, KeepsTheLowestKeysOfEachGroupAsSortingWould) {
  Random random("selection");
  std::vector<data::LabelSelection::Candidate> all(300);
  for (auto& label : all)
    label = {static_cast<size_t>(random.below(4)), random.below(3), {random.bits(), 0}};
  for (const char* text : {"7/scene", "20/class", "500/class", "10%"}) {
    const LabelBudget budget = LabelBudget::parse(text);
    const data::LabelSelection selection(
        budget, [&](const auto& offer) { std::ranges::for_each(all, offer); });
    for (const auto& label : all) {
      double group_size = 0;
      double rank = 0;
      for (const auto& other : all) {
        if (budget.kind == LabelBudget::Kind::kPerScene ? other.scene != label.scene
                                                        : other.class_row != label.class_row)
          continue;
        ++group_size;
        rank += other.key < label.key ? 1 : 0;
      }
      const double quota =
          budget.kind == LabelBudget::Kind::kShare ? std::round(group_size / 10) : budget.amount;
      EXPECT_EQ(selection.keeps(label), rank < quota) << text;
    }
  }
}

TEST(LabelBudget, ReadsWhatPeopleTypeAndRefusesTheRest) {
  for (const auto& [typed, meant] : std::map<std::string, std::string>{{"10%", "10%"},
                                                                       {" 0.5 %", "0.5%"},
                                                                       {"100%", "all"},
                                                                       {"ALL", "all"},
                                                                       {"020 / Scene", "20/scene"},
                                                                       {"1/class", "1/class"}}) {
    EXPECT_EQ(LabelBudget::parse(typed).text(), meant);
  }
  for (const char* typed :
       {"", "100", "0%", "101%", "-5%", "1.5/class", "0/scene", "1..2%", "5/file"}) {
    EXPECT_THAT([&] { LabelBudget::parse(typed); }, fails_with("look like 10%")) << typed;
  }
}

class LimitedLabels : public testing::Test {
 protected:
  using Seen = std::set<std::pair<size_t, uint32_t>>;

  LimitedLabels() {
    for (int i = 0; i < 10; ++i) {  // each has 20 points of class 6, and 200 without a label
      scans_.push_back(grid_scan({100.0 * i, 0, 0}, 20, [](int x, int) {
        return x == 0 ? 6 : x < 10 ? 2 : -1;
      }));
    }
    scans_.push_back(grid_scan({-100, 0, 0}, 5, [](int, int) { return -1; }));
  }

  data::TrainingLabels limited(const std::string& limit, int64_t seed) const {
    data::TrainingLabels labels({{}, {2, 6}});
    labels.limit_to(LabelBudget::parse(limit), scans_, seed);
    return labels;
  }

  Seen seen(const std::string& limit, int64_t seed) const {
    const data::TrainingLabels labels = limited(limit, seed);
    Seen found;
    for (size_t scan = 0; scan < scans_.size(); ++scan) {
      for (const io::ScanPoint& point : scans_[scan].store->points()) {
        if (labels.of(scan, point) >= 0) found.emplace(scan, point.row);
      }
    }
    return found;
  }

  static std::vector<int> by_scan(const Seen& points) {
    std::map<size_t, int> counts;
    for (const auto& point : points) ++counts[point.first];
    std::vector<int> sizes;
    for (const auto& entry : counts) sizes.push_back(entry.second);
    return sizes;
  }

  std::vector<data::Scan> scans_;
};

TEST_F(LimitedLabels, AreExactlyAsManyAsAsked) {
  EXPECT_EQ(by_scan(seen("7/scene", 0)), std::vector(10, 7));
  EXPECT_EQ(by_scan(seen("999/scene", 0)), std::vector(10, 200));
  EXPECT_EQ(by_scan(seen("30%", 0)), std::vector(3, 200));
  EXPECT_EQ(by_scan(seen("1%", 0)), std::vector(1, 200));
  EXPECT_THAT(limited("300/class", 0).counts(scans_), testing::ElementsAre(300, 200));
}

TEST_F(LimitedLabels, FollowTheSeedAndGrowByAdding) {
  for (const auto& [few, more] :
       {std::pair("5/scene", "50/scene"), {"20%", "50%"}, {"3/class", "9/class"}}) {
    EXPECT_TRUE(std::ranges::includes(seen(more, 1), seen(few, 1))) << few;
    EXPECT_NE(seen(more, 1), seen(more, 2)) << more;
  }
}

}  // namespace
}  // namespace pointveil::test
