#include "pointveil/run/checkpoint.h"

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/io/yaml.h"
#include "pointveil/run/run_folder.h"

namespace pointveil {
namespace {

constexpr size_t kHashDigits = 16;

template <typename Number>
Number stored_number(std::string_view text, int base) {
  if (const auto number = number_in<Number>(text, base)) return *number;
  throw Error("its metadata is damaged");
}

SavedModel model_in(const TensorFile& file, const std::optional<Config>& config_of_run) {
  const auto metadata = [&](const std::string& key) -> std::string_view {
    if (const auto found = file.metadata.find(key); found != file.metadata.end()) {
      return found->second;
    }
    throw Error("its metadata has no '{}': it is not a model as pointveil saves it", key);
  };
  const Config own = Config::parse(metadata("config"));
  SavedModel model{config_of_run.value_or(own)};
  model.task = model.config.method().build();
  model.task->load_weights(file.tensors);
  model.config.refuse_edits_since(own);
  model.task->eval();
  model.steps_done = stored_number<int64_t>(metadata("steps"), 10);
  model.trained_on = hashes_in(metadata("trained_on"));
  model.held_out = hashes_in(metadata("held_out"));
  if (own.data.contains("pretrained")) model.pretrained_on = hashes_in(metadata("pretrained_on"));
  if (file.metadata.contains("labels_used")) {
    const Json used = Json::parse(metadata("labels_used"), nullptr, /*allow_exceptions=*/false);
    if (!used.is_object()) throw Error("its metadata is damaged");
    for (const auto& entry : used.items()) {
      model.labels_used[stored_number<uint64_t>(entry.key(), 16)] =
          stored_number<int64_t>(to_text(entry.value()), 10);
    }
  }
  return model;
}

}  // namespace

SavedModel SavedModel::load(const Path& run) {
  std::optional<Config> config;
  Path path = run;
  if (!std::filesystem::is_regular_file(run)) {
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
  if (model.config.method().needs_labels) return model;
  throw UsageError(
      "{} is only pre-trained, so it knows no classes: use probe or embed, or finetune --from it",
      run.string());
}

void SavedModel::save(const Path& file) const {
  Config shared = config;
  // Models are passed around, and a path may name a user or a client.
  for (const char* path : {"path", "from"}) shared.data.erase(path);
  std::map<std::string, int64_t> used;
  for (const auto& [hash, count] : labels_used) used[as_text({hash})] = count;
  const TensorFile content{task->weights(),
                           {{"config", to_yaml(shared.to_json())},
                            {"steps", std::to_string(steps_done)},
                            {"trained_on", as_text(trained_on)},
                            {"held_out", as_text(held_out)},
                            {"pretrained_on", as_text(pretrained_on)},
                            {"labels_used", to_text(used)}}};
  content.write(file);
}

std::set<uint64_t> SavedModel::all_seen() const {
  std::set<uint64_t> all = pretrained_on;
  if (steps_done == 0) return all;
  std::ranges::copy_if(trained_on, std::inserter(all, all.end()),
                       [&](uint64_t hash) { return used_labels_of(hash); });
  return all;
}

std::string SavedModel::caveat() const {
  if (steps_done >= config.steps()) return {};
  return fmt::format("The run is unfinished: this is its model at step {} of {}.", steps_done,
                     config.steps());
}

data::ReadOptions SavedModel::reading_for(const data::ReadOptions& given) const {
  config.check_map(given);
  data::ReadOptions reading = given.after(config.reading());
  reading.model_classes = classes();
  return reading;
}

data::ClassNames SavedModel::classes() const {
  const Json& settings = config.settings["task"];
  const char* key = settings.contains("parts") ? "parts" : "classes";
  const data::ClassNames names = config.class_names(key);
  data::ClassNames own;
  for (const int64_t code : settings.value(key, Json())) own[code] = data::name_of(names, code);
  return own;
}

uint64_t hash_of(const NamedTensors& weights) {
  uint64_t hash = 0;
  for (const auto& entry : weights) {
    const Tensor values = entry.second.detach().cpu().contiguous();
    hash = hash_combine(hash, hash_bytes(std::as_bytes(elements<float>(values))));
  }
  return hash;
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
