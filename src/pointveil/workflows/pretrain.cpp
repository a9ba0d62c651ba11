#include "pointveil/workflows/start_run.h"

namespace pointveil {

Json pretrain(const TrainRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const bool scenes =
      request.recipe.name.empty() &&
      data::DatasetIndex::of(request.data, request.reading).holds_scenes(request.reading);
  const RunConfig config =
      new_config("pretrain", request, scenes ? "msp-small" : "umae-small",
                 scenes ? "scenes on a CPU" : "shapes on a CPU", nullptr, monitor);
  if (config.recipe.task().needs_labels())
    throw UsageError("the recipe {} needs labels: use it with finetune", config.recipe_name);
  return start_run(request, config, monitor);
}

}  // namespace pointveil
