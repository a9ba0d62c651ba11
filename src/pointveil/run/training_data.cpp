#include "pointveil/run/training_data.h"

#include "pointveil/config/kept_classes.h"
#include "pointveil/config/migration.h"
#include "pointveil/core/asprs.h"
#include "pointveil/core/text.h"
#include "pointveil/data/data_loader.h"

namespace pointveil {
namespace {

data::Sampler::Prepare preparer(const TrainingData& data, const Task& task) {
  return [&](int64_t item, Random& random) {
    Sample sample(data.augmented(item, random));
    task.prepare(sample, random);
    return sample;
  };
}

/// Labels with one class of plants mean shrubs by it too. So medium vegetation that --classes
/// leaves out is merged into high vegetation, as is any vegetation that --map turns into it. It
/// stays so in a run that goes on from there, unless --map gives it another code.
void merge_unnamed_vegetation(KnownClasses& known, RunConfig& config, Monitor& monitor) {
  const Json& task = config.recipe.settings()["task"];
  const bool names_classes = !config.data.classes.empty();
  if (!task.contains("merged_vegetation")) return;
  data::LabelMap labels = config.stats.labels;
  std::ranges::copy(config.stats.absent_classes, std::back_inserter(labels.classes));
  if (const auto high = known.names.find(asprs::kHighVegetation);
      !names_classes && high != known.names.end())
    KnownClasses{{*high}}.add_missing_to(labels);
  const auto inherited = task["merged_vegetation"].get<std::vector<int64_t>>();
  std::vector<int64_t> merged;
  for (const int64_t code : {asprs::kLowVegetation, asprs::kMediumVegetation}) {
    const int64_t mapped = config.data.reading.map(code);
    const bool is_implied =
        (names_classes && code == asprs::kMediumVegetation) || contains(inherited, code);
    const bool is_asked = mapped == asprs::kHighVegetation || (mapped == code && is_implied);
    if (!is_asked || !known.can_merge_into_high_vegetation(code, labels)) continue;
    monitor.note(fmt::format("What the head of --from takes for {} is predicted as class 5.",
                             known.names.at(code)));
    known.names.erase(code);
    merged.push_back(code);
  }
  config.recipe = config.recipe.with("task", "merged_vegetation", merged);
}

/// Leaves in `known` only the classes that --classes names.
void drop_unnamed_classes(KnownClasses& known, const data::DataStats& stats, Monitor& monitor) {
  std::vector<int64_t> named = stats.absent_classes;
  for (const int64_t code : stats.labels.classes)
    named.push_back(known.match(stats.labels, code).value_or(-1));
  std::vector<std::string> dropped;
  for (const auto& [code, name] : data::ClassNames(known.names)) {
    if (contains(named, code)) continue;
    dropped.push_back(name);
    known.names.erase(code);
  }
  if (dropped.empty()) return;
  monitor.note(fmt::format("Dropping these classes of --from, which --classes does not name: {}.",
                           fmt::join(dropped, ", ")));
}

/// Adds the classes that the head of the `--from` run knows and the data lacks. A head that knows
/// none of the data's classes is not kept.
void keep_classes_of_head(RunConfig& config, Monitor& monitor) {
  if (!config.pretrained || !config.pretrained->head || !config.recipe.task().needs_labels())
    return;
  data::LabelMap& labels = config.stats.labels;
  KnownClasses known{*config.pretrained->head, config.recipe.input().takes_scans()};
  if (!known.shares_any_with(labels)) {
    config.pretrained->head.reset();
    return;
  }
  if (!config.recipe.settings()["task"].contains("kept_classes")) return;
  merge_unnamed_vegetation(known, config, monitor);
  if (!config.data.classes.empty()) drop_unnamed_classes(known, config.stats, monitor);
  const std::vector<int64_t> kept = known.add_missing_to(labels);
  config.stats.kept_classes = std::ssize(kept);
  if (kept.empty()) return;
  const auto name = [&](int64_t code) { return data::name_of(labels.names, code); };
  monitor.note(fmt::format("Keeping these classes of --from, which have no labels here: {}.",
                           fmt::join(transformed(kept, name), ", ")));
}

/// The fewer the labelled places, the less a gentle adaptation may move the model.
Recipe with_adaptation_to_labels(const Recipe& recipe, const data::Dataset& dataset,
                                 Monitor& monitor) {
  constexpr int64_t kFewestSteps = 40;
  constexpr int64_t kFewestPlaces = 30;
  constexpr double kWorthOfTeacher = 150;  // in labelled places
  if (!recipe.train().adapts_gently()) return recipe;
  monitor.note(
      "The model knows every labelled class, so it is adapted gently, without task.heights. To "
      "train it in full, give --set train.adaptation_steps=0.");
  const int64_t places = dataset.labelled_places();
  Json settings = recipe.settings();
  settings["train"]["adaptation_steps"] =
      std::min(recipe.train().adaptation_steps, std::max(kFewestSteps, places));
  if (Json& weight = settings["task"]["distillation"]; weight == 0)
    weight = kWorthOfTeacher / static_cast<double>(std::max(kFewestPlaces, places));
  return Recipe(settings);
}

}  // namespace

TrainingData TrainingData::read(RunConfig asked, Monitor& monitor) {
  const TaskSpec& task = asked.recipe.task();
  data::DatasetRequest& request = asked.data;
  asked.check_map(request.reading);
  request.reading.glb_is_y_up = turns_glb(asked);
  if (asked.recipe.input().takes_scans())
    request.reading = request.reading.with_channels_of(asked.recipe.input().scenes(),
                                                       task.data == DataKind::kScenes);
  request.needs_labels = task.needs_labels();
  request.needs_parts = task.needs_parts;
  request.recipe_classes = asked.recipe.classes();
  const size_t kept = asked.recipe.settings()["task"].value("kept_classes", 0);
  request.recipe_classes.resize(request.recipe_classes.size() -
                                std::min(kept, request.recipe_classes.size()));
  if (asked.pretrained) request.known_classes = asked.pretrained->head.value_or(data::ClassNames());
  request.hold_out_seed = hold_out_seed(asked);
  request.seed = asked.recipe.train().seed;
  std::unique_ptr<data::Dataset> dataset = data::Dataset::open(task.data, request, monitor);
  if (!dataset->fingerprint().synthetic)
    request.path = std::filesystem::canonical(request.path).string();
  return of(std::move(asked), std::move(dataset), monitor);
}

TrainingData TrainingData::of(RunConfig asked, std::unique_ptr<data::Dataset> dataset,
                              Monitor& monitor) {
  asked.stats = dataset->stats();
  keep_classes_of_head(asked, monitor);
  dataset->set_model_classes(asked.stats.labels);
  const auto [recipe, notes] = resolve(asked.recipe, asked.stats, asked.pretrained);
  for (const std::string& note : notes) monitor.note(note);
  dataset->configure(recipe.input(), monitor);
  asked.recipe = with_adaptation_to_labels(recipe, *dataset, monitor);
  asked.fingerprint = dataset->fingerprint();
  return {std::move(asked), std::move(dataset)};
}

std::unique_ptr<BatchSource> TrainingData::batches(const Task& task, const Trainer& trainer) const {
  const data::Sampler sampler{.seed = trainer.options().seed,
                              .items = dataset->size(),
                              .batch = trainer.options().batch,
                              .parts = trainer.parts(),
                              .rank = trainer.ranks().rank(),
                              .ranks = trainer.ranks().size()};
  return std::make_unique<data::DataLoader>(sampler, preparer(*this, task),
                                            trainer.steps_done() * sampler.parts,
                                            trainer.schedule().steps() * sampler.parts);
}

Batch TrainingData::sample_batch(const Task& task, int64_t count, int64_t seed) const {
  return data::Sampler{seed, dataset->size(), count}.make(0, preparer(*this, task));
}

}  // namespace pointveil
