#include "pointveil/workflows/start_run.h"

namespace pointveil {

Json pretrain(const TrainRequest& request, Monitor& monitor, const Path& from) {
  const ComputeScope scope(request.compute);
  const std::optional<Pretrained> source = load_source(from, request.out, monitor);
  const bool scenes =
      source
          ? source->recipe().input().takes_scans()
          : request.recipe.name.empty() &&
                data::DatasetIndex::of(request.data, request.reading).holds_scenes(request.reading);
  std::string fallback = scenes ? "structure-small" : "umae-small";
  std::string purpose = scenes ? "scenes on a CPU" : "shapes on a CPU";
  if (source && !source->recipe().task().needs_labels() &&
      named_recipes().contains(source->model().config.recipe_name)) {
    fallback = source->model().config.recipe_name;
    purpose = "continuing the --from run";
  }
  const RunConfig config =
      new_config("pretrain", request, fallback, purpose, source ? &*source : nullptr, monitor);
  if (config.recipe.task().needs_labels())
    throw UsageError("the recipe {} needs labels: use it with finetune", config.recipe_name);
  return start_run(request, config, monitor);
}

}  // namespace pointveil
