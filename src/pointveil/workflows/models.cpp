#include "pointveil/run/builtin_models.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

Json models() {
  Json rows = Json::array();
  for (const auto& [name, purpose] : kBuiltinModels) {
    const SavedModel model = SavedModel::load(name);
    rows.push_back({{"name", name},
                    {"task", model.config.recipe.task().task_name()},
                    {"classes", model.config.recipe.classes()},
                    {"megabytes", static_cast<double>(file_size(builtin_model_file(name))) / 1e6},
                    {"purpose", purpose}});
  }
  return {{"models", rows}};
}

}  // namespace pointveil
