// The commands that begin a run.

#include "pointveil/workflows/start.h"

#include "pointveil/config/migration.h"
#include "pointveil/core/error.h"
#include "pointveil/data/labels/label_budget.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/run/training.h"
#include "pointveil/workflows/heads.h"

namespace pointveil {
namespace {

/// A recipe for a request that names none.
struct Fallback {
  std::string name;
  std::string purpose;
};

Config config_for(const std::string& command, RecipeChoice recipe, const Fallback& fallback,
                  Monitor& monitor) {
  if (recipe.name.empty()) {
    recipe.name = fallback.name;
    monitor.note(fmt::format("Using the recipe {}, for {}.", fallback.name, fallback.purpose));
    if (!context().device.is_cpu() && fallback.purpose.ends_with("CPU"))
      monitor.note("This GPU can train the papers' sizes too: see 'pointveil recipes'.");
  }
  return {.command = command,
          .recipe = Path(recipe.name).filename().string(),
          .data = Json::object(),
          .settings = recipe.resolve()};
}

Fallback recipe_for(const Head& head, const data::LabelBudget& limit, const Pretrained* from) {
  using Kind = data::LabelBudget::Kind;
  const double most_of_few = head.name == "segment" ? 1000 : 30;  // points, or shapes
  if (from != nullptr && from->is_paper_size())
    return {head.recipes.paper_size, "an encoder of the paper's size"};
  if ((limit.kind == Kind::kPerScene || limit.kind == Kind::kPerClass) &&
      limit.amount <= most_of_few) {
    return {head.recipes.few_labels, "few labels on a CPU"};
  }
  return {head.recipes.small, "a CPU"};
}

/// The variant of ScanObjectNN that one of its recipes is for, if `source` is that benchmark.
std::string variant_of(const std::string& recipe, const std::string& source) {
  static const std::map<std::string, std::string> variants{{"scanobjectnn-bg", "obj-bg"},
                                                           {"scanobjectnn-only", "obj-only"},
                                                           {"scanobjectnn-hardest", "pb-t50-rs"}};
  return variants.contains(recipe) && !data::DatasetIndex::of(source).variant.empty()
             ? variants.at(recipe)
             : "";
}

/// A detector's head is the one that is named, or the recipe's, or one that suits the data.
const Head& head_for(const FinetuneRequest& request, const Pretrained* from) {
  if (request.task != "detect" || !request.head.empty())
    return Head::named(request.task, request.head);
  if (!request.recipe.name.empty()) {
    const Head* own = Head::of(RecipeChoice{request.recipe.name}.resolve());
    if (own != nullptr && own->task == request.task) return *own;
    throw UsageError("the recipe {} is not for the task {}", request.recipe.name, request.task);
  }
  if (from != nullptr && from->settings()["encoder"]["name"] == "scene-umae")
    return Head::named(request.task, "3detr");
  return Head::named(request.task, data::DatasetIndex::of(request.data, request.reading).outdoors
                                       ? "centerpoint"
                                       : "votenet");
}

void check_named_recipe(const RecipeChoice& recipe, const Head& head, Monitor& monitor) {
  const Json own = RecipeChoice{recipe.name}.resolve();
  if (own["task"]["name"] != head.name) {
    throw UsageError("the recipe {} is not for the {} {}", recipe.name,
                     head.name == head.task ? "task" : "head", head.name);
  }
  if (recipe.brought.is_null() || recipe.brought["encoder"]["name"] == own["encoder"]["name"])
    return;
  monitor.note(fmt::format("The encoder is the {} of --from, not the {} of the recipe.",
                           to_text(recipe.brought["encoder"]["name"]),
                           to_text(own["encoder"]["name"])));
}

RunFolder first_that_suits(const RunFolder& first, const Config& wanted) {
  const auto is_taken = [&](const RunFolder& folder) {
    if (!folder.holds_run()) return false;
    const Config stored = folder.read_config();
    return stored.program != wanted.program || !stored.differences_from(wanted).empty();
  };
  return first.numbered(by_leader([&] {
    int64_t number = 1;
    while (is_taken(first.numbered(number))) ++number;
    return number;
  }));
}

Json start(const TrainRequest& request, Config config, Monitor& monitor) {
  if (!config.data.contains("pretrained")) config.settings["train"]["pretrained_rate"] = 1;
  RunFolder folder{request.out};
  folder.check_free_or_run();
  if (folder.holds_run() && !request.overwrite && !request.beside_other_runs)
    continue_as(folder.read_config(), request.recipe, config);
  const TrainingSet data = TrainingSet::read(request.data, config, monitor);
  if (request.beside_other_runs) folder = first_that_suits(folder, config);
  return start_or_resume(folder, std::move(config), data, request.compute, request.overwrite,
                         monitor);
}

}  // namespace

Json pretrain(const TrainRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const bool scenes =
      request.recipe.name.empty() &&
      data::DatasetIndex::of(request.data, request.reading).holds_scenes(request.reading);
  Config config = config_for(
      "pretrain", request.recipe,
      scenes ? Fallback{"msp-small", "scenes on a CPU"} : Fallback{"umae-small", "shapes on a CPU"},
      monitor);
  const Method method = config.method();
  if (method.needs_labels)
    throw UsageError("the recipe {} needs labels: use it with finetune", config.recipe);
  config.set_reading(request.reading);
  return start(request, config, monitor);
}

Config finetuning_config(const FinetuneRequest& request, const Pretrained* from, Monitor& monitor) {
  const Head& head = head_for(request, from);
  const auto limit = data::LabelBudget::parse(request.labels);
  RecipeChoice recipe = request.recipe;
  if (from != nullptr) {
    if ((head.task == "segment" || head.task == "detect") &&
        !from->model().config.method().takes_scenes()) {
      throw UsageError("--from {} has an encoder of shapes, and the task {} needs one of scenes",
                       request.from.string(), request.task);
    }
    recipe.brought = from->settings();
    if (recipe.name.empty()) recipe.keeps_points = false;
  }
  if (!recipe.name.empty()) check_named_recipe(recipe, head, monitor);
  const auto is_size = [](const std::string& change) { return change.starts_with("task.size="); };
  if (head.name != "classify" && std::ranges::any_of(recipe.overrides, is_size))
    throw UsageError("--size is for the task classify");
  Config config = config_for("finetune", recipe, recipe_for(head, limit, from), monitor);
  if (config.settings["task"]["name"] != head.name) {
    throw UsageError("task.name must be the {}, {}", head.name == head.task ? "--task" : "--head",
                     head.name);
  }
  if (from != nullptr) from->record_in(config);
  if (from != nullptr && !from->fresh_tensor(config).empty()) {
    monitor.note(
        fmt::format("The encoder knows other features than a lidar's, so its {} starts anew. All "
                    "its other tensors are loaded.",
                    from->fresh_tensor(config)));
  }
  data::ReadOptions reading = request.reading;
  if (reading.variant.empty()) reading.variant = variant_of(config.recipe, request.data);
  config.set_reading(reading);
  config.data["held_out"] = request.hold_out;
  if (limit.kind != data::LabelBudget::Kind::kAll) config.data["labels"] = limit.text();
  if (!request.classes.empty() && head.task != "segment") {
    config.data["wanted"] = request.classes;  // shapes and boxes get their codes as they are read
  } else if (!request.classes.empty()) {
    const data::ScanSet set(request.data, request.reading);
    config.settings["task"]["classes"] = data::LabelMap{set.common_names()}.codes_of(
        request.classes, "--classes", set.root_merges().then(request.reading.map));
  }
  return config;
}

Json finetune(const FinetuneRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  if (request.from.empty())
    return start(request, finetuning_config(request, nullptr, monitor), monitor);

  const Pretrained from(request.from);
  const Path out = std::filesystem::weakly_canonical(std::filesystem::absolute(request.out)) / "";
  if ((std::filesystem::canonical(request.from) / "").string().starts_with(out.string())) {
    throw UsageError("--out holds the run of --from: choose another");
  }
  if (!from.model().caveat().empty()) monitor.note("--from: " + from.model().caveat());
  return start(request, finetuning_config(request, &from, monitor), monitor);
}

}  // namespace pointveil
