#include "pointveil/workflows/saved_model.h"

#include <charconv>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/train/safetensors.h"
#include "pointveil/workflows/run_folder.h"
#include "pointveil/workflows/yaml.h"

namespace pointveil {
namespace {

constexpr size_t kHashDigits = 16;

template <typename Number>
Number number_in(std::string_view text, int base) {
  Number value = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value, base);
  if (status != std::errc() || end != text.end()) throw Error("its metadata is damaged");
  return value;
}

std::set<uint64_t> hashes_in(std::string_view text) {
  std::set<uint64_t> hashes;
  for (size_t at = 0; at < text.size(); at += kHashDigits)
    hashes.insert(number_in<uint64_t>(text.substr(at, kHashDigits), 16));
  return hashes;
}

std::string as_text(const std::set<uint64_t>& hashes) {
  return fmt::format("{:016x}", fmt::join(hashes, ""));
}

SavedModel model_in(const TensorFile& file, const std::optional<Config>& config_of_run) {
  const auto metadata = [&](const std::string& key) -> std::string_view {
    if (const auto found = file.metadata.find(key); found != file.metadata.end()) {
      return found->second;
    }
    throw Error("its metadata has no '{}': it is not a model as pointveil saves it", key);
  };
  SavedModel model{config_of_run ? *config_of_run : Config::parse(metadata("config"))};
  model.task = model.config.method().build();
  model.task->load_weights(file.tensors);
  model.config.refuse_edits_since(Config::parse(metadata("config")));
  model.task->eval();
  model.steps_done = number_in<int64_t>(metadata("steps"), 10);
  model.trained_on = hashes_in(metadata("trained_on"));
  model.held_out = hashes_in(metadata("held_out"));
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

void SavedModel::save(const Path& file) const {
  Config shared = config;
  shared.data.erase("path");  // models are passed around, and a path may name a user or a client
  const TensorFile content{task->weights(),
                           {{"config", to_yaml(shared.to_json())},
                            {"steps", std::to_string(steps_done)},
                            {"trained_on", as_text(trained_on)},
                            {"held_out", as_text(held_out)}}};
  content.write(file);
}

std::string SavedModel::caveat() const {
  if (steps_done >= config.steps()) return {};
  return fmt::format("The run is unfinished: this is its model at step {} of {}.", steps_done,
                     config.steps());
}

}  // namespace pointveil
