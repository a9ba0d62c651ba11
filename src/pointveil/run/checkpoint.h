#pragma once

#include "pointveil/config/run_config.h"

namespace pointveil {

/// A model with its configuration and provenance: the content of a model.safetensors, which is all
/// that inference needs.
struct SavedModel {
  RunConfig config;
  std::shared_ptr<Task> task = config.recipe.build();
  int64_t steps_done = 0;
  data::Provenance provenance;
  std::string chosen_on;  ///< for the best model of a validation: the split that chose it
  bool is_builtin = false;

  /// Loads a run's folder, its model file or a built-in model, whole or not at all. The task is in
  /// evaluation mode.
  static SavedModel load(const Path& run);
  /// Like `load`, but a run that was only pre-trained is a `UsageError`.
  static SavedModel load_finetuned(const Path& run);
  /// Writes atomically, and leaves out the paths of the data and of the pre-trained run.
  void save(const Path& file) const;

  bool is_finished() const { return steps_done >= config.steps(); }
  /// A warning for the model's users if its training is unfinished. Otherwise it is empty.
  std::vector<std::string> warnings() const;
  inference::TrainedModel for_inference() const;
  /// The predictor of a fine-tuned model. `options.reading` comes from `RunConfig::reading_for`.
  std::unique_ptr<inference::Predictor> predictor(const inference::InferenceOptions& options) const;
};

/// Hashes as the metadata of a checkpoint holds them.
std::string as_text(const std::set<uint64_t>& hashes);
std::set<uint64_t> hashes_in(std::string_view text);

}  // namespace pointveil
