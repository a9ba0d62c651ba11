#include "pointveil/config/registry.h"
#include "pointveil/train/options.h"
#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/shape.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

std::vector<SettingDeclaration> declared_by(const std::function<void(Settings&)>& parse,
                                            Json values = {}) {
  std::vector<SettingDeclaration> declarations;
  Settings settings(values, "section", &declarations);
  parse(settings);
  return declarations;
}

template <typename Options>
void parse_as(Settings& settings) {
  settings.parse<Options>();
}

void expect_help(const std::string& component, const std::function<void(Settings&)>& parse) {
  const auto declarations = declared_by(parse);
  EXPECT_FALSE(declarations.empty()) << component;
  for (const SettingDeclaration& setting : declarations)
    EXPECT_THAT(setting.help, testing::EndsWith(".")) << component << ": " << setting.key;
}

TEST(SettingDeclarations, HoldTheDefaultAndNotTheGivenValue) {
  const auto declarations = declared_by(
      [](Settings& settings) {
        std::vector<int64_t> widths{8, 16};
        bool flip = true;
        settings.read("widths", widths, 1, 64, "The channels.");
        settings.read("flip", flip);
      },
      {{"widths", {32}}});
  EXPECT_THAT(
      declarations,
      testing::ElementsAre(testing::FieldsAre("widths", "list of integers", Json{8, 16}, Json(1),
                                              Json(64), "The channels."),
                           testing::FieldsAre("flip", "boolean", Json(true), Json(), Json(), "")));
}

TEST(SettingHelp, CoversEveryEncoder) {
  for (const EncoderSpec& spec : encoder_specs()) expect_help(spec.name, spec.parse);
}

TEST(SettingHelp, CoversEveryTaskAndTraining) {
  for (const TaskSpec& spec : task_specs()) expect_help(spec.name, spec.parse);
  expect_help("train", parse_as<TrainOptions>);
}

TEST(SettingHelp, CoversEveryInput) {
  expect_help("shapes", parse_as<transforms::ShapeInput>);
  expect_help("scenes", parse_as<transforms::SceneInput>);
  expect_help("frames", parse_as<transforms::FrameInput>);
}

}  // namespace
}  // namespace pointveil::test
