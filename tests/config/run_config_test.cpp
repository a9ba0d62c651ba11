#include "pointveil/config/run_config.h"

#include "pointveil/config/kept_classes.h"
#include "pointveil/config/recipe_choice.h"
#include "pointveil/io/yaml.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

Recipe named_recipe(const std::string& name) { return Recipe(RecipeChoice{name}.resolve()); }

data::DataStats survey_stats() {
  return {.labels = {{{2, "ground"}, {6, "building"}}, {2, 6}},
          .scans = {.spacing = 0.5, .height = 12, .roughness = 0.02, .facing = {0, 0, 0.4}},
          .channels = {{"intensity", {}}}};
}

TEST(Resolve, FitsTheVoxelTheClassesAndTheFieldsToTheData) {
  const Recipe recipe = resolve(named_recipe("segment-small"), survey_stats(), {}).recipe;
  EXPECT_EQ(recipe.input().scenes().voxel, 0.4);
  EXPECT_THAT(recipe.classes(), testing::ElementsAre(2, 6));
  EXPECT_TRUE(recipe.input().scenes().intensity);
  EXPECT_FALSE(recipe.input().scenes().colour);
  EXPECT_EQ(resolve(recipe, survey_stats(), {}).recipe.settings(), recipe.settings());
}

TEST(Resolve, ScalesAPretrainedVoxelOnlyForDataOfAnotherDensity) {
  const auto voxel_after = [](double spacing) {
    const PretrainedRecord pretrained{
        .voxel = 0.1,
        .spacing = spacing,
        .fields = {{"colour", false}, {"intensity", true}, {"returns", false}}};
    return resolve(named_recipe("segment-small"), survey_stats(), pretrained)
        .recipe.input()
        .scenes()
        .voxel;
  };
  EXPECT_EQ(voxel_after(0.45), 0.1);
  EXPECT_EQ(voxel_after(0.125), 0.4);
}

TEST(Resolve, DropsTheAugmentationForSurveysOnlyForRooms) {
  const auto slope_at = [](double width) {
    data::DataStats stats = survey_stats();
    stats.scans.extent = {5, width, 3};
    return resolve(named_recipe("segment-hypercolumn"), stats, {}).recipe.input().scenes().slope;
  };
  EXPECT_EQ(slope_at(8), 0);
  EXPECT_EQ(slope_at(50), 0.7);
}

TEST(KeptClasses, MatchByNameBeforeCodeAndGetAFreeCodeIfTheirsIsTaken) {
  const KnownClasses known{{{1, "Car"}, {2, "ground"}, {3, "tree"}, {4, "4"}, {6, "pole"}}};
  data::LabelMap labels{{{3, "car"}, {4, "wire"}, {9, "pole"}}, {2, 3, 4}};
  EXPECT_EQ(known.match(labels, 2), 2);
  EXPECT_EQ(known.match(labels, 3), 1);
  EXPECT_EQ(known.match(labels, 4), 4);
  // In LAS, 7 is noise and 8 a key point.
  EXPECT_THAT(known.add_missing_to(labels), testing::ElementsAre(23, 9));
  EXPECT_EQ(labels.names.at(23), "tree");
  EXPECT_FALSE(known.shares_any_with({{{1, "bed"}, {2, "sofa"}}, {1, 2}}));
}

TEST(KeptClasses, OfShapesMatchByNameAloneEvenIfThatIsANumber) {
  const KnownClasses known{{{0, "0"}, {1, "1"}}, /*of_scans=*/false};
  data::LabelMap labels{{{0, "0"}, {1, "7"}}, {0, 1}};
  EXPECT_EQ(known.match(labels, 1), std::nullopt);
  EXPECT_THAT(known.add_missing_to(labels), testing::ElementsAre(2));
  EXPECT_EQ(labels.names.at(2), "1");
}

TEST(RunConfig, ReadsBackWhatItWrites) {
  RunConfig config{
      .command = "finetune",
      .recipe_name = "mine.yaml",
      .recipe = resolve(named_recipe("segment-small"), survey_stats(), {}).recipe,
      .data = {.path = "survey", .classes = {"2", "building"}, .labels = "10/class"},
      .compute = {{2, "cpu", "fp32"}, 3},
      .stats = survey_stats(),
      .fingerprint = {.hash = "0123", .samples = 7, .holds_out = true, .block_side = 9}};
  config.data.reading.unit = "ft";
  config.data.reading.map = data::CodeMap::parse({"3,4=5"});
  const RunConfig read = RunConfig::parse(to_yaml(config.to_json()));
  EXPECT_EQ(read.to_json(), config.to_json());
  EXPECT_TRUE(read.data.hold_out);
  EXPECT_EQ(read.stats.labels.names, config.stats.labels.names);
  EXPECT_EQ(read.reading_for({}).trained_unit, "ft");
  EXPECT_EQ(read.reading_for({}).combined_map()(4), 5);

  config.recipe = config.recipe.with("train", "rate", 0.5).with("train", "recompute", true);
  config.fingerprint.samples = 8;
  EXPECT_THAT(read.differences_from(config),
              testing::ElementsAre("data.samples: 7, not 8", "train.rate: 0.008, not 0.5"));
}

}  // namespace
}  // namespace pointveil::test
