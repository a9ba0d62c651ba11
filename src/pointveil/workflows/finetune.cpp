#include "pointveil/core/text.h"
#include "pointveil/workflows/start_run.h"

namespace pointveil {
namespace {

/// Of a task with several heads, it chooses the one of --head, or else the recipe's, or else the
/// encoder's default, or else the default for the data.
const TaskSpec& choose_task(const FinetuneRequest& request, const Pretrained* from,
                            Monitor& monitor) {
  const std::vector<const TaskSpec*> heads = tasks_named(request.task);
  if (heads[0]->family.empty()) {
    if (!request.head.empty() && request.head != request.task)
      throw UsageError("--head is for a task with several heads, such as detect");
    return *heads[0];
  }
  const std::vector<std::string> names = transformed(heads, &TaskSpec::name);
  std::string name = request.head;
  if (name.empty() && !request.recipe.name.empty()) {
    name = Recipe(RecipeChoice{request.recipe.name}.resolve()).task().name;
    if (!contains(names, name))
      throw UsageError("the recipe {} is not for the task {}", request.recipe.name, request.task);
  }
  if (name.empty() && from != nullptr) name = from->recipe().encoder().default_head;
  if (name.empty()) {
    const bool outdoors = data::DatasetIndex::of(request.data, request.reading).outdoors;
    const auto usual = std::ranges::find(
        heads, outdoors ? TaskSpec::Default::kOutdoors : TaskSpec::Default::kIndoors,
        &TaskSpec::default_for);
    const TaskSpec& head = usual == heads.end() ? *heads[0] : **usual;
    monitor.note(fmt::format("Using the head {}, for {} scenes. --head chooses another.", head.name,
                             outdoors ? "outdoor" : "indoor"));
    return head;
  }
  if (const auto named = std::ranges::find(heads, name, &TaskSpec::name); named != heads.end())
    return **named;
  throw UsageError("unknown --head '{}': {}", name, suggest(name, names));
}

/// The name of a task's default recipe, and what that is for.
std::pair<std::string, std::string> default_recipe(const TaskSpec::Recipes& recipes,
                                                   const data::LabelBudget& budget,
                                                   const Pretrained* from) {
  using enum data::LabelBudget::Kind;
  const auto or_small = [&](const std::string& name) {
    return name.empty() ? recipes.small : name;
  };
  if (from != nullptr && from->is_paper_size())
    return {or_small(recipes.paper_size), "an encoder of the paper's size"};
  if ((budget.kind == kPerScene || budget.kind == kPerClass) &&
      budget.amount <= recipes.max_few_labels)
    return {or_small(recipes.few_labels), "few labels on a CPU"};
  return {recipes.small, "a CPU"};
}

/// The variant of ScanObjectNN that one of its recipes is for, if `path` is that benchmark.
std::string variant_for(const std::string& recipe, const std::string& path) {
  static const std::map<std::string, std::string> variants{{"scanobjectnn-bg", "obj-bg"},
                                                           {"scanobjectnn-only", "obj-only"},
                                                           {"scanobjectnn-hardest", "pb-t50-rs"}};
  return variants.contains(recipe) && !data::DatasetIndex::of(path).variant.empty()
             ? variants.at(recipe)
             : "";
}

}  // namespace

RunConfig finetuning_config(const FinetuneRequest& request, const Pretrained* from,
                            Monitor& monitor, const std::optional<TaskSpec::Recipes>& defaults) {
  const TaskSpec& task = choose_task(request, from, monitor);
  const std::string kind = task.family.empty() ? "task" : "head";
  const auto budget = data::LabelBudget::parse(request.labels);
  if (from != nullptr && task.data != DataKind::kObjects && !from->recipe().input().takes_scans()) {
    throw UsageError("--from {} has an encoder of shapes, and the task {} needs one of scenes",
                     request.from.string(), request.task);
  }
  if (!request.recipe.name.empty()) {
    const Recipe named(RecipeChoice{request.recipe.name}.resolve());
    if (&named.task() != &task)
      throw UsageError("the recipe {} is not for the {} {}", request.recipe.name, kind, task.name);
    if (from != nullptr && &from->recipe().encoder() != &named.encoder()) {
      monitor.note(fmt::format("The encoder is the {:?} of --from, not the {:?} of the recipe.",
                               from->recipe().encoder().name, named.encoder().name));
    }
  }
  const auto sets_size = [](const std::string& change) { return change.starts_with("task.size="); };
  task.check_flags({{"--size", std::ranges::any_of(request.recipe.overrides, sets_size)}});

  const auto [fallback, purpose] = default_recipe(defaults.value_or(task.recipes), budget, from);
  RunConfig config = new_config("finetune", request, fallback, purpose, from, monitor);
  if (&config.recipe.task() != &task)
    throw UsageError("task.name must be the --{}, {}", kind, task.name);
  if (from != nullptr && !from->fresh_tensor(config.recipe).empty()) {
    monitor.note(
        fmt::format("The encoder knows other features than a lidar's, so its {} starts anew. All "
                    "its other tensors are loaded.",
                    from->fresh_tensor(config.recipe)));
  }
  if (request.reading.variant.empty())
    config.data.reading.variant = variant_for(config.recipe_name, request.data);
  config.data.classes = request.classes;
  config.data.labels = budget.text();
  config.data.hold_out = request.hold_out;
  config.data.validate = request.validate;
  return config;
}

Json finetune(const FinetuneRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const std::optional<Pretrained> from = load_source(request.from, request.out, monitor);
  return start_run(request, finetuning_config(request, from ? &*from : nullptr, monitor), monitor);
}

}  // namespace pointveil
