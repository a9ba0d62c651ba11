#include "pointveil/config/migration.h"

namespace pointveil {

bool turns_glb(const RunConfig& config) {
  // A model of scenes needs z up whatever it was trained on, as it measures heights along z.
  return config.format > 1 || config.recipe.input().takes_scans();
}

double usual_roughness(double spacing) {
  constexpr double kMinAirborneSpacing = 0.25;
  return spacing < kMinAirborneSpacing ? 0 : 0.03 * spacing;
}

data::HoldOutSeed hold_out_seed(const RunConfig& config) {
  return config.format > 1 ? std::nullopt : std::optional(config.recipe.train().seed);
}

std::string former_default_recipe(const RunConfig& stored) {
  const std::string& name = stored.recipe_name;
  const bool was_default = name == "msp-small" || name == "segment-small" || name == "segment-few";
  return stored.format == 1 && was_default ? name : "";
}

void continue_as(const RunConfig& stored, const RecipeChoice& recipe, RunConfig& wanted) {
  if (stored.format > 1) return;
  wanted.format = stored.format;
  if (wanted.pretrained) wanted.pretrained->head.reset();
  Json kept = wanted.recipe.settings();
  const auto keep_stored = [&](const std::string& section, const std::string& key) {
    const auto sets_it = [&](const std::string& change) {
      return change.starts_with(fmt::format("{}.{}=", section, key));
    };
    Json& settings = kept[section];
    if (settings.contains(key) && std::ranges::none_of(recipe.overrides, sets_it))
      settings[key] = stored.recipe.settings()[section].value(key, settings[key]);
  };
  for (const char* key : {"slope", "low_noise", "min_density"}) keep_stored("input", key);
  if (kept["input"].value("voxel", 1.0) == 0) keep_stored("input", "voxel");
  if (wanted.recipe_name.starts_with("segment-small") && !recipe.steps && !recipe.epochs &&
      stored.recipe.train().length == 2000)
    keep_stored("train", "length");
  wanted.recipe = Recipe(kept);
}

}  // namespace pointveil
