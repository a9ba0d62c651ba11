#include "pointveil/config/recipe.h"

#include "pointveil/config/registry.h"
#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/yaml.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

/// The files of recipes/, embedded by the build.
const std::map<std::string, std::string>& recipe_files();

namespace {

std::vector<std::string> recipe_names() {
  std::vector<std::string> names;
  for (const auto& file : recipe_files()) names.push_back(Path(file.first).stem().string());
  std::ranges::sort(names);
  return names;
}

std::string text_of(const std::string& name) {
  const auto found = recipe_files().find(name + ".yaml");
  if (found != recipe_files().end()) return found->second;
  if (std::filesystem::exists(name)) return std::string(MappedFile(name).bytes());
  throw UsageError("'{}' is neither a recipe nor a file: {}", name, suggest(name, recipe_names()));
}

/// A key without a value is a slip more often than a wish for some default.
void refuse_empty_values(const Json& written) {
  const auto refuse = [](const std::string& key) {
    throw Error("{} has no value: give it one, or remove the key", key);
  };
  for (const auto& section : written.items()) {
    if (section.value().is_null()) refuse(section.key());
    if (!section.value().is_object() || std::ranges::count(kRecipeSections, section.key()) == 0)
      continue;
    for (const auto& entry : section.value().items()) {
      if (entry.value().is_null()) refuse(section.key() + "." + entry.key());
    }
  }
}

/// A recipe that is `like` a built-in one holds only what differs. A component of another name
/// replaces its section.
Json with_its_base(Json written) {
  if (!written.contains("like")) return written;
  const std::string name = written["like"].is_string() ? written["like"].get<std::string>() : "";
  if (!recipe_files().contains(name + ".yaml"))
    throw Error("'like' must name a built-in recipe: {}", suggest(name, recipe_names()));
  written.erase("like");
  Json base = with_its_base(parse_yaml(text_of(name)));
  for (const char* section : {"encoder", "task"}) {
    if (written.contains(section) && written[section].contains("name") &&
        written[section]["name"] != base[section]["name"])
      base.erase(section);
  }
  base.merge_patch(written);
  return base;
}

/// The recipe's sections, with the defaults that it leaves out.
Json read_recipe(const std::string& name) {
  const std::string text = text_of(name);
  try {
    Json written = parse_yaml(text);
    if (!written.is_object()) throw Error("it needs the sections {}", kRecipeSections);
    refuse_empty_values(written);
    written = with_its_base(written);
    const bool is_config_of_run = written.contains("format");
    Json settings;
    for (const char* section : kRecipeSections) settings[section] = written[section];
    for (const auto& entry : written.items()) {
      if (settings.contains(entry.key()) || is_config_of_run) continue;
      throw Error("unknown section {}: {}", excerpt(entry.key()),
                  suggest(entry.key(), {kRecipeSections.begin(), kRecipeSections.end()}));
    }
    Method::parse(settings);
    return settings;
  } catch (const Error& cause) {
    throw UsageError("{}: {}", name, cause.what());
  }
}

Json& setting_named(const std::string& key, Json& settings) {
  std::vector<std::string> keys;
  for (const char* section : kRecipeSections) {
    for (const auto& entry : settings[section].items()) {
      keys.push_back(fmt::format("{}.{}", section, entry.key()));
      if (keys.back() == key) return entry.value();
    }
  }
  throw UsageError("unknown setting '{}': {}", key, suggest(key, keys));
}

void apply(const std::string& assignment, Json& settings) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw UsageError("--set needs key=value, as in task.mask_ratio=0.6, but got '{}'", assignment);
  }
  Json& setting = setting_named(assignment.substr(0, equals), settings);
  const std::string value = assignment.substr(equals + 1);
  const auto refuse_as_empty = [&](std::string_view hint) {
    throw UsageError("--set {} has no value: give it one{}", assignment, hint);
  };
  if (value.find_first_not_of(" \t") == std::string::npos)
    refuse_as_empty(setting.is_array() ? ", or [] for an empty list" : "");
  for (const std::string section : {"encoder", "task"}) {
    if (!assignment.starts_with(section + ".name=") || setting == value) continue;
    settings[section] = {{"name", value}};  // another component has other settings
    Method::parse(settings);
    return;
  }
  try {
    setting = parse_yaml(setting.is_array() && !value.starts_with('[') ? '[' + value + ']' : value);
  } catch (const Error& cause) {
    throw UsageError("--set {}: {}", assignment, cause.what());
  }
  if (setting.is_null()) refuse_as_empty("");
}

}  // namespace

Json RecipeChoice::resolve() const {
  if (epochs && steps) throw UsageError("give --epochs or --steps, not both");
  Json settings = read_recipe(name);
  if (!brought.is_null()) {
    const int64_t points = settings["input"]["points"];
    const bool has_own_stem = settings["input"]["features"] == "lidar";
    settings["encoder"] = brought.at("encoder");
    if (!has_own_stem) settings["input"].update(brought.at("input"));
    if (keeps_points && brought.at("input").contains("points")) set_points(settings, points);
  }
  for (const std::string& assignment : overrides) apply(assignment, settings);

  Json& train = settings["train"];
  if (epochs) train.update({{"length", *epochs}, {"unit", "epochs"}, {"least_steps", 0}});
  if (steps) train.update({{"length", *steps}, {"unit", "steps"}});
  if (batch) train["batch"] = *batch;
  if (seed) train["seed"] = *seed;
  Method::parse(settings);
  return settings;
}

void set_points(Json& settings, int64_t points) {
  const int64_t before = std::exchange(settings["input"]["points"], points);
  if (before == points || !settings["encoder"].contains("patches")) return;
  for (Json& count : settings["encoder"]["patches"])
    count = std::max<int64_t>(2, count.get<int64_t>() * points / before);
}

Json recipes(const RecipeChoice& choice) {
  if (!choice.name.empty()) return choice.resolve();
  if (!choice.overrides.empty() || choice.epochs || choice.steps || choice.batch || choice.seed) {
    throw UsageError("name the recipe to change");
  }
  Json rows = Json::array();
  for (const std::string& name : recipe_names()) {
    const std::string text = text_of(name);  // its first line is "# what it is for"
    rows.push_back({{"name", name}, {"purpose", text.substr(2, text.find('\n') - 2)}});
  }
  return {{"recipes", rows}};
}

}  // namespace pointveil
