// Prints docs/settings.md, from the declarations of the registered components. `make docs` runs it.

#include <fmt/ranges.h>

#include "pointveil/config/registry.h"
#include "pointveil/core/text.h"
#include "pointveil/train/options.h"
#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/shape.h"

namespace pointveil {
namespace {

constexpr std::string_view kIntroduction = R"(# Settings

<!-- `make docs` generates this page from the calls of Settings::read. Edit those, not the page. -->

A recipe has four sections: [`input`](#input), [`encoder`](#encoder), [`task`](#task) and
[`train`](#train). This page lists every setting of each. To change one, give
`--set SECTION.SETTING=VALUE`, as in `--set train.rate=5e-4` or `--set encoder.widths=32,64,96`, or
write it in a recipe file.

The defaults here are the declared ones, which apply where a recipe is silent. Most recipes override
several of them: `pointveil recipes NAME` prints a recipe's own values.

Ranges are inclusive, and apply to each element of a list. Where one setting limits another, the range
is that for the defaults. A detector measures some lengths in *units*: one unit is `input.span` voxels.
)";

/// An encoder, a task or a kind of input.
struct Component {
  std::string name;  ///< its heading; empty if the section has no other component
  std::string description;
  std::function<void(Settings&)> parse;
};

template <typename Options>
void parse_options(Settings& settings) {
  settings.parse<Options>();
}

std::vector<Component> components_of(const auto& specs) {
  std::vector<Component> components;
  components.reserve(specs.size());
  for (const auto& spec : specs) components.push_back({spec.name, spec.description, spec.parse});
  return components;
}

/// As a recipe would have it, with numbers rounded to six digits.
std::string value_text(const Json& value) {
  if (value.is_number_float()) return fmt::format("{:g}", value.get<double>());
  if (value.is_string() && !value.get<std::string>().empty()) return value;
  if (!value.is_array()) return to_text(value);
  std::vector<std::string> elements;
  for (const Json& element : value) elements.push_back(value_text(element));
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string range_text(const SettingDeclaration& setting) {
  constexpr double kUnbounded = 1e18;  // such bounds only keep a value representable
  if (setting.low.is_null()) return "";
  if (setting.high > kUnbounded) return value_text(setting.low) + " or more";
  return value_text(setting.low) + " to " + value_text(setting.high);
}

struct Row {
  std::string key, text;
  bool operator==(const Row&) const = default;
};

std::vector<Row> rows_of(const Component& component) {
  Json defaults;
  std::vector<SettingDeclaration> declarations;
  Settings settings(defaults, component.name, &declarations);
  component.parse(settings);
  std::vector<Row> rows;
  rows.reserve(declarations.size());
  for (const SettingDeclaration& setting : declarations) {
    rows.push_back({setting.key, fmt::format("| `{}` | {} | `{}` | {} | {} |", setting.key,
                                             setting.type, value_text(setting.default_value),
                                             range_text(setting), setting.help)});
  }
  return rows;
}

/// If an earlier component's `table` has several of `rows`, replaces those by a link to it.
void link_shared_rows(std::vector<Row>& rows, const std::string& name,
                      const std::vector<Row>& table) {
  constexpr size_t kMinShared = 4;  // fewer are easier to read again than to look up
  const auto is_shared = [&](const Row& row) { return std::ranges::count(table, row) > 0; };
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    if (is_shared(row)) keys.push_back(row.key);
  }
  if (keys.size() < kMinShared) return;
  fmt::print("\nAs for [{}](#{}): `{}`.\n", name, lower_case(name), fmt::join(keys, "`, `"));
  std::erase_if(rows, is_shared);
}

void print_section(std::string_view title, std::string_view introduction,
                   const std::vector<Component>& components) {
  fmt::print("\n## {}\n\n{}\n", title, introduction);
  std::vector<std::pair<std::string, std::vector<Row>>> tables;
  for (const Component& component : components) {
    if (!component.name.empty())
      fmt::print("\n### {}\n\n{}.\n", component.name, component.description);
    std::vector<Row> rows = rows_of(component);
    for (const auto& [name, table] : tables) link_shared_rows(rows, name, table);
    if (!rows.empty())
      fmt::print("\n| setting | type | default | range | meaning |\n|---|---|---|---|---|\n");
    for (const Row& row : rows) fmt::print("{}\n", row.text);
    tables.emplace_back(component.name, std::move(rows));
  }
}

void print_page() {
  using namespace transforms;
  fmt::print("{}", kIntroduction);
  print_section(
      "Input",
      "How points become a model's input, and their augmentation. The task decides which kind "
      "applies.",
      {{"Shapes", "For tasks on single objects", parse_options<ShapeInput>},
       {"Scenes",
        "For tasks on crops and tiles of scans. Training crops are always flipped and rotated "
        "about z at random",
        parse_options<SceneInput>},
       {"Frames",
        "For detection, and for pre-training on crops that are augmented as for a detector",
        parse_options<FrameInput>}});
  print_section(
      "Encoder",
      "`encoder.name` chooses the backbone, and with it the other settings of the section.",
      components_of(encoder_specs()));
  print_section("Task",
                "`task.name` chooses the pre-training objective or the head, and with it the other "
                "settings of the section.",
                components_of(task_specs()));
  print_section("Train", "The optimiser and its schedule, for every task.",
                {{.parse = parse_options<TrainOptions>}});
}

}  // namespace
}  // namespace pointveil

int main() try { pointveil::print_page(); } catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
