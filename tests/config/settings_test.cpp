#include "pointveil/config/recipe_choice.h"
#include "pointveil/io/yaml.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Yaml, ReadsBackWhatItWrites) {
  const Json value{{"text", {"12", "true", "null", "", "a: b", "#x", "1e5", "é\n"}},
                   {"numbers", {1e-6, -3, 0.1, 1e21}},
                   {"nested", {{"on", true}, {"none", nullptr}}}};
  EXPECT_EQ(parse_yaml(to_yaml(value)), value);
}

TEST(Yaml, RefusesAmbiguousAndExplodingInput) {
  EXPECT_THAT([] { parse_yaml("a: 1\na: 2"); }, fails_with("line 2: \"a\" is set twice"));
  EXPECT_THAT([] { parse_yaml("&a [*a, *a]"); }, fails_with("too large"));
  EXPECT_THAT([] { parse_yaml("a: [1"); }, fails_with("not valid YAML"));
}

TEST(Recipes, TakeOverridesAndFlags) {
  const Json settings =
      RecipeChoice{
          .name = "umae", .overrides = {"encoder.patches=8,4,2", "train.rate=5e-4"}, .steps = 7}
          .resolve();
  EXPECT_EQ(settings["encoder"]["patches"], (Json{8, 4, 2}));
  EXPECT_EQ(settings["train"]["rate"], 5e-4);
  EXPECT_EQ(settings["train"]["length"], 7);
  EXPECT_EQ(settings["train"]["unit"], "steps");
}

TEST(Recipes, SuggestWhatWasMeant) {
  const auto resolving = [](const std::string& name, const std::string& change) {
    return [=] { RecipeChoice{name, {change}}.resolve(); };
  };
  EXPECT_THAT(resolving("umae", "mask_ratio=0.5"), fails_with("did you mean 'task.mask_ratio'?"));
  EXPECT_THAT(resolving("umae", "train.epochs=3"), fails_with("--epochs or --steps sets both"));
  EXPECT_THAT(resolving("umae", "train.nesterov=true"), fails_with("choose from train."));
  EXPECT_THAT(resolving("umae-smal", "x=1"), fails_with("did you mean 'umae-small'?"));
  EXPECT_THAT(resolving("umae", "encoder.heads=5"), fails_with("multiples of the 5 heads"));
}

}  // namespace
}  // namespace pointveil::test
