#include "pointveil/data/labels/common_codes.h"
#include "pointveil/data/labels/label_map.h"
#include "pointveil/data/read_options.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using data::ClassNames;
using data::CodeMap;
using Targets = std::map<int64_t, int64_t>;

TEST(CodeMap, ParsesRulesAndAppliesThemSimultaneously) {
  const CodeMap map = CodeMap::parse({"3, 4=5", "2=6,6=2"});
  EXPECT_EQ(map.targets, (Targets{{2, 6}, {3, 5}, {4, 5}, {6, 2}}));
  EXPECT_EQ(CodeMap::parse(map.rules()).targets, map.targets);
  EXPECT_EQ(map.for_removed_codes().targets, (Targets{{3, 5}, {4, 5}}));
  for (const char* rule : {"", "3", "3=", "=5", "3=5,4", "3=-1", "tree=5", "3=4=5", "3,,4=5"})
    EXPECT_THAT([&] { CodeMap::parse({rule}); }, fails_with("as in 3,4=5")) << rule;
  EXPECT_THAT([] { CodeMap::parse({"3=5", "3=6"}); }, fails_with("both 5 and 6"));
}

TEST(CodeMap, FromTrainingAppliesOnceAndIsOverriddenByANewRule) {
  const auto combined = [](const char* trained, const char* given) {
    data::ReadOptions training;
    training.map = CodeMap::parse({trained});
    data::ReadOptions reading;
    reading.map = CodeMap::parse({given});
    return reading.after(training).combined_map().targets;
  };
  EXPECT_EQ(combined("1=2,2=6", "1=2,2=6"), (Targets{{1, 2}, {2, 6}}));
  EXPECT_EQ(combined("3=5", "5=6"), (Targets{{3, 6}, {5, 6}}));
  EXPECT_EQ(combined("1=5", "1=1"), (Targets{{1, 1}}));
}

TEST(CommonCodes, GiveEachNameOneCodeAndEachCodeOneName) {
  const std::vector<ClassNames> tables{
      {{1, "unclassified"}, {3, "Tree"}, {5, "tree"}, {17, "bridge"}},
      {{1, "tree"}, {17, "shed"}, {26, "bridge"}, {9, "noise"}},
      {{0, "car"}}};
  const auto common = data::CommonCodes::of({}, tables, {});
  EXPECT_EQ(common.names, (ClassNames{{3, "Tree"}, {17, "bridge"}, {23, "shed"}, {24, "car"}}));
  EXPECT_EQ(common.from_table.at(tables[0]).targets, (Targets{{1, io::kNoCode}, {5, 3}}));
  EXPECT_EQ(common.from_table.at(tables[1]).targets,
            (Targets{{1, 3}, {9, data::kNoiseCode}, {17, 23}, {26, 17}}));
  EXPECT_EQ(common.from_table.at(tables[2]).targets, (Targets{{0, 24}}));
}

TEST(CommonCodes, UseTheModelsCodesAndKeepThoseOfASingleTable) {
  const std::vector<ClassNames> one{{{0, "low_vegetation"}, {1, "roof"}, {3, "pond"}}};
  EXPECT_TRUE(data::CommonCodes::of({}, one, {}).from_table.at(one[0]).empty());
  const auto common = data::CommonCodes::of(one[0], one, {{3, "Low vegetation"}, {6, "roof"}});
  EXPECT_EQ(common.from_table.at(one[0]).targets, (Targets{{0, 3}, {1, 6}, {3, 23}}));
}

TEST(ClassKey, IsTheSameForComposedAndDecomposedAccents) {
  EXPECT_EQ(data::class_key("B\u00e2timent"), data::class_key("ba\u0302timent"));
  EXPECT_NE(data::class_key("b\u00e2timent"), data::class_key("batiment"));
  EXPECT_EQ(data::class_key("T\xFCr"), "t\xFCr");
}

}  // namespace
}  // namespace pointveil::test
