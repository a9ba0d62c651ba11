// The commands that begin a run.

#include "pointveil/core/error.h"
#include "pointveil/data/scan_set.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/training.h"

namespace pointveil {
namespace {

/// `fallback` is the recipe for a request that names none, and `purpose` says what it is for.
Config config_for(const std::string& command, const TrainRequest& request,
                  const std::string& fallback, std::string_view purpose, Monitor& monitor) {
  RecipeChoice recipe = request.recipe;
  if (recipe.name.empty()) {
    recipe.name = fallback;
    monitor.note(fmt::format("Using the recipe {}, for {} on a CPU.", fallback, purpose));
  }
  return {.command = command,
          .recipe = Path(recipe.name).filename().string(),
          .data = {{"path", request.data}},
          .settings = recipe.resolve()};
}

Json start(const TrainRequest& request, Config config, Monitor& monitor) {
  const RunFolder folder{request.out};
  folder.check_free_or_run();
  const TrainingSet data = TrainingSet::read(request.data, config, monitor);
  return start_or_resume(folder, std::move(config), data, request.compute, request.overwrite,
                         monitor);
}

}  // namespace

Json pretrain(const TrainRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const Config config = config_for("pretrain", request, "umae-small", "shapes", monitor);
  if (config.method().takes_scenes()) {
    throw UsageError("the recipe {} needs labels: use it with finetune", config.recipe);
  }
  return start(request, config, monitor);
}

Json finetune(const FinetuneRequest& request, Monitor& monitor) {
  if (request.task != "segment")
    throw UsageError("--task must be segment, but is '{}'", request.task);
  const ComputeScope scope(request.compute);
  Config config = config_for("finetune", request, "segment-small", "scenes", monitor);
  if (config.settings["task"]["name"] != request.task) {
    throw UsageError("the recipe {} is not for the task {}", config.recipe, request.task);
  }
  config.set_reading(request.reading);
  config.data["held_out"] = request.hold_out;
  if (!request.classes.empty()) {
    const data::CodeBook book{data::ScanSet(request.data, request.reading).class_names()};
    config.settings["task"]["classes"] = book.codes_of(request.classes, "--classes");
  }
  return start(request, config, monitor);
}

}  // namespace pointveil
