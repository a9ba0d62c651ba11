#include "pointveil/run/checkpoint.h"

#include "pointveil/core/asprs.h"
#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/io/yaml.h"
#include "pointveil/run/builtin_models.h"
#include "pointveil/run/run_folder.h"

namespace pointveil {
namespace {

constexpr size_t kHashDigits = 16;

template <typename Number>
Number stored_number(std::string_view text, int base) {
  if (const auto number = number_in<Number>(text, base)) return *number;
  throw Error("its metadata is damaged");
}

SavedModel model_in(const TensorFile& file, const std::optional<RunConfig>& config_of_run) {
  const auto metadata = [&](const std::string& key) -> std::string_view {
    if (file.metadata.contains(key)) return file.metadata.at(key);
    throw Error("its metadata has no '{}': it is not a model as pointveil saves it", key);
  };
  const RunConfig saved_with = RunConfig::parse(metadata("config"));
  SavedModel model{config_of_run.value_or(saved_with)};
  model.task->load_weights(file.tensors);
  model.config.refuse_edits_since(saved_with);
  model.task->eval();
  model.steps_done = stored_number<int64_t>(metadata("steps"), 10);
  model.provenance.is_trained = model.steps_done > 0;
  model.provenance.trained_on = hashes_in(metadata("trained_on"));
  model.provenance.held_out = hashes_in(metadata("held_out"));
  if (saved_with.pretrained) model.provenance.pretrained_on = hashes_in(metadata("pretrained_on"));
  if (file.metadata.contains("chosen_on")) model.chosen_on = metadata("chosen_on");
  if (file.metadata.contains("labels_used")) {
    const Json used = Json::parse(metadata("labels_used"), nullptr, /*allow_exceptions=*/false);
    if (!used.is_object()) throw Error("its metadata is damaged");
    for (const auto& entry : used.items()) {
      model.provenance.labels_used[stored_number<uint64_t>(entry.key(), 16)] =
          stored_number<int64_t>(to_text(entry.value()), 10);
    }
  }
  return model;
}

}  // namespace

SavedModel SavedModel::load(const Path& run) {
  if (names_builtin_model(run)) {
    SavedModel model = load(builtin_model_file(run));
    model.is_builtin = true;
    return model;
  }
  std::optional<RunConfig> config;
  Path path = run;
  if (!std::filesystem::is_regular_file(run)) {
    if (const RunFolder parent{run.parent_path()};
        run == parent.best_model_file() && parent.holds_run()) {
      throw UsageError(
          "{} does not exist. A fine-tuning writes it only once it has been validated, after "
          "train.validate_every steps. If the data has a train split but no val, give --validate",
          run.string());
    }
    const RunFolder folder{run};
    config = folder.read_config();
    path = folder.model_file();
    if (!std::filesystem::exists(path)) {
      throw Error("{} has no model yet. To train it: pointveil resume {}", run.string(),
                  shell_word(run.string()));
    }
  }
  const TensorFile file = TensorFile::read(path);
  return about(path, [&] { return model_in(file, config); });
}

SavedModel SavedModel::load_finetuned(const Path& run) {
  SavedModel model = load(run);
  if (model.config.recipe.task().needs_labels()) return model;
  throw UsageError(
      "{} is only pre-trained, so it knows no classes: use probe or embed, or give it to finetune "
      "as --from",
      run.string());
}

void SavedModel::save(const Path& file) const {
  RunConfig shared = config;
  // Models are passed around, and a path may name a user or a client.
  shared.data.path.clear();
  if (shared.pretrained) shared.pretrained->path.clear();
  std::map<std::string, int64_t> used;
  for (const auto& [hash, count] : provenance.labels_used) used[as_text({hash})] = count;
  TensorFile content{task->weights(),
                     {{"config", to_yaml(shared.to_json())},
                      {"steps", std::to_string(steps_done)},
                      {"trained_on", as_text(provenance.trained_on)},
                      {"held_out", as_text(provenance.held_out)},
                      {"pretrained_on", as_text(provenance.pretrained_on)},
                      {"labels_used", to_text(used)}}};
  if (!chosen_on.empty()) content.metadata["chosen_on"] = chosen_on;
  content.write(file);
}

std::vector<std::string> SavedModel::warnings() const {
  if (is_finished() || !chosen_on.empty()) return {};
  return {fmt::format("The run is unfinished: this is its model at step {} of {}.", steps_done,
                      config.steps())};
}

inference::TrainedModel SavedModel::for_inference() const {
  inference::TrainedModel model{task, config.recipe.input(), config.stats, provenance,
                                config.fingerprint.block_side};
  // Code 1 is a class in the ground truth only if this run's user has made it one.
  const std::vector<int64_t>& classes = config.stats.labels.classes;
  const int64_t kept = config.recipe.settings()["task"].value("kept_classes", 0);
  const int64_t row = config.stats.labels.class_index_of(asprs::kUnclassified);
  if (row >= 0 && (is_builtin || row >= std::ssize(classes) - kept) &&
      data::has_standard_ground(config.stats.labels.names))
    model.unscored_codes = {asprs::kUnclassified};
  return model;
}

std::unique_ptr<inference::Predictor> SavedModel::predictor(
    const inference::InferenceOptions& options) const {
  auto made = config.recipe.task().predictor(for_inference(), options);
  made->map_classes(options.reading.new_rules());
  return made;
}

std::string as_text(const std::set<uint64_t>& hashes) {
  return fmt::format("{:016x}", fmt::join(hashes, ""));
}

std::set<uint64_t> hashes_in(std::string_view text) {
  std::set<uint64_t> hashes;
  for (size_t at = 0; at < text.size(); at += kHashDigits) {
    hashes.insert(stored_number<uint64_t>(text.substr(at, kHashDigits), 16));
  }
  return hashes;
}

}  // namespace pointveil
