#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/training.h"

namespace pointveil {

Json pretrain(const PretrainRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  RecipeChoice recipe = request.recipe;
  if (recipe.name.empty()) {
    recipe.name = "umae-small";
    monitor.note("Using the recipe umae-small, for shapes on a CPU.");
  }
  const Config config{.command = "pretrain",
                      .recipe = Path(recipe.name).filename().string(),
                      .settings = recipe.resolve()};
  const RunFolder folder{request.out};
  folder.check_free_or_run();

  const TrainingSet data = TrainingSet::read(request.data, config.method(), monitor);
  return start_or_resume(folder, config, data, request.compute, request.overwrite, monitor);
}

}  // namespace pointveil
