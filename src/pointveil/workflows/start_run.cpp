#include "pointveil/workflows/start_run.h"

#include "pointveil/config/migration.h"
#include "pointveil/run/training.h"

namespace pointveil {
namespace {

/// The first of "out", "out-2", "out-3" and so on that is free or holds the `wanted` run.
RunFolder first_usable_folder(const RunFolder& first, const RunConfig& wanted) {
  const auto is_taken = [&](const RunFolder& folder) {
    if (!folder.holds_run()) return false;
    const RunConfig stored = folder.read_config();
    return stored.program != wanted.program || !stored.differences_from(wanted).empty();
  };
  return first.numbered(run_on_leader([&] {
    int64_t number = 1;
    while (is_taken(first.numbered(number))) ++number;
    return number;
  }));
}

}  // namespace

RunConfig new_config(const std::string& command, const TrainRequest& request,
                     const std::string& fallback, const std::string& purpose,
                     const Pretrained* from, Monitor& monitor) {
  RecipeChoice choice = request.recipe;
  if (choice.name.empty()) {
    choice.name = fallback;
    monitor.note(fmt::format("Using the recipe {}, for {}.", fallback, purpose));
    if (!context().device.is_cpu() && purpose.ends_with("CPU"))
      monitor.note("This GPU can train the papers' sizes too: see 'pointveil recipes'.");
  }
  const Json inherited = from == nullptr ? Json() : from->inherited_settings();
  return {.command = command,
          .recipe_name = Path(choice.name).filename().string(),
          .recipe = Recipe(choice.resolve(inherited, /*keep_points=*/!request.recipe.name.empty())),
          .data = {request.data, request.reading},
          .pretrained = from == nullptr ? std::nullopt : std::optional(from->record())};
}

Json start_run(const TrainRequest& request, RunConfig config, Monitor& monitor) {
  RunFolder folder{request.out};
  folder.check_free_or_run();
  if (folder.holds_run() && !request.overwrite && !request.beside_other_runs)
    continue_as(folder.read_config(), request.recipe, config);
  TrainingData data = TrainingData::read(std::move(config), monitor);
  if (request.beside_other_runs) folder = first_usable_folder(folder, data.config);
  return start_or_resume(folder, std::move(data), request.compute, request.overwrite, monitor);
}

}  // namespace pointveil
