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

void continue_as(const RunConfig& stored, const RecipeChoice& recipe, RunConfig& wanted) {
  if (stored.format > 1) return;
  wanted.format = stored.format;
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
