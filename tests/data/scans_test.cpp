#include "support/scans.h"

#include "pointveil/data/scenes/crops.h"

namespace pointveil::test {
namespace {

using data::Meaning;

TEST(LabelMap, FollowsTheStandardUnlessToldOtherwise) {
  const data::LabelMap plain;
  const io::ScanFile::Facts las{.asprs_codes = true};
  EXPECT_EQ(plain.meaning_of(1, las), Meaning::kUnlabelled);
  EXPECT_EQ(plain.meaning_of(18, las), Meaning::kNoise);
  EXPECT_EQ(plain.meaning_of(0, {}), Meaning::kClass);
  const data::LabelMap told{{{0, "Ignore"}, {1, "car"}, {7, "Low Point (noise)"}}, {18}};
  EXPECT_EQ(told.meaning_of(0, {}), Meaning::kUnlabelled);
  EXPECT_EQ(told.meaning_of(1, las), Meaning::kClass);
  EXPECT_EQ(told.meaning_of(7, las), Meaning::kNoise);
  EXPECT_EQ(told.meaning_of(18, las), Meaning::kClass);
  EXPECT_THAT(told.parse_codes({"65", "Car"}, ""), testing::ElementsAre(1, 65));
}

TEST(IntensityRanks, AreTheSameOnAnySensorsScale) {
  for (const auto& values : {std::array{-20.F, -3.F, 0.F, 4.F},
                             {0.01F, 0.2F, 0.3F, 1.F},
                             {5.F, 300.F, 9000.F, 65535.F}}) {
    std::vector<data::IntensityCount> counts;
    for (const float value : values) counts.push_back({data::intensity_bin(value), 1});
    const data::IntensityRanks ranks(counts);
    for (size_t i = 0; i < 4; ++i) EXPECT_FLOAT_EQ(ranks(values[i]), -0.75F + 0.5F * i);
  }
  EXPECT_TRUE(std::isnan(data::IntensityRanks({{data::intensity_bin(0), 99}})(0)));
}

TEST(Scan, FindsEveryPointOfAnAreaWithoutReadingTheRest) {
  const data::Scan scan = grid_scan({5e5, 5e6, 0}, 200);
  EXPECT_NEAR(scan.stats().spacing, std::numbers::sqrt2, 1e-6);
  const data::Area area{{5e5 + 10, 5e6 + 95}, {5e5 + 40, 5e6 + 105}};
  int64_t found = 0;
  scan.store->for_each_leaf(area, [&](auto leaf) {
    for (const io::ScanPoint& point : leaf) found += area.holds(point.xyz) ? 1 : 0;
  });
  EXPECT_EQ(found, 300);
  EXPECT_LT(scan.store->count_upper_bound(area), 4000);
}

TEST(Crops, CentreOnAFewLabelsInALargeScan) {
  const auto code = [](int x, int y) { return x == 7 && y == 9 ? 6 : x == 150 && y < 3 ? 65 : -1; };
  const data::Crops crops({grid_scan({}, 200, code)}, data::TrainingLabels({{}, {6, 65}}),
                          {.voxel = 1, .points = 300, .balance = 1});
  Random random("crops");
  int of_rare_class = 0;
  for (int i = 0; i < 100; ++i) {
    const PointCloud crop = crops.draw(0, random);
    EXPECT_EQ(crop.size(), 300);
    EXPECT_LT(crop.xyz.norm(2, 1).max().item<float>(), 15);
    EXPECT_FLOAT_EQ(crop.fields.at("weight").sum().item<float>(),
                    2);  // each class weighs half of 4
    of_rare_class += crop.fields.at("label").eq(0).any().item<int>();
  }
  EXPECT_NEAR(of_rare_class, 50, 15);
}

TEST(Crops, NeverShowALabelOfAHeldOutBlock) {
  const data::Scan scan = grid_scan({}, 50, [](int x, int y) { return x + y == 0 ? 6 : 2; });
  const data::Scan part = grid_scan({3, 0, 0}, 45);
  const data::LabelMap label_map{{}, {2, 6}};
  for (int64_t seed = 0; seed < 10; ++seed) {
    const auto blocks = data::HeldOutBlocks::choose(std::array{scan, part}, label_map, 1, seed);
    EXPECT_FALSE(blocks.holds({0, 0, 0}));  // the only point of its class
    const auto held = std::ranges::count_if(scan.store->points(),
                                            [&](const auto& p) { return blocks.holds(p.xyz); });
    EXPECT_NEAR(held, 550, 150);
    Random random("held out");
    const PointCloud all =
        data::Crops({scan, part}, data::TrainingLabels(label_map, blocks), {.voxel = 1})
            .draw(0, random);
    EXPECT_EQ(all.fields.at("label").lt(0).sum().item<int64_t>(), held);
  }
}

}  // namespace
}  // namespace pointveil::test
