#include "pointveil/workflows/commands.h"

namespace pointveil {

Json recipes(const RecipeChoice& choice) {
  if (!choice.name.empty()) return choice.resolve();
  if (!choice.overrides.empty() || choice.epochs || choice.steps || choice.batch || choice.seed)
    throw UsageError("name the recipe to change");
  Json rows = Json::array();
  for (const auto& [name, yaml] : named_recipes()) {  // the first line is "# what it is for"
    rows.push_back(
        {{"name", name},
         {"purpose", yaml.starts_with("# ") ? yaml.substr(2, yaml.find('\n') - 2) : ""}});
  }
  return {{"recipes", rows}};
}

}  // namespace pointveil
