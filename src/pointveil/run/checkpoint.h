#pragma once

#include <memory>
#include <set>

#include "pointveil/config/run_config.h"
#include "pointveil/core/files.h"

namespace pointveil {

/// A model with what it came from: the content of a model.safetensors, which suffices to use it.
struct SavedModel {
  Config config;
  std::shared_ptr<Task> task;
  int64_t steps_done = 0;
  std::set<uint64_t> trained_on;     ///< hashes of the training data
  std::set<uint64_t> held_out;       ///< and of the blocks or shapes whose labels were not used
  std::set<uint64_t> pretrained_on;  ///< and of what its encoder saw in earlier runs
  /// After `--labels`: how many labels of each shape or scan were used, for those that had any. It
  /// is empty if all were used, or if the run did not record it.
  std::map<uint64_t, int64_t> labels_used;

  /// From a run's folder or its model file, whole or not at all. The task is in evaluation mode.
  static SavedModel load(const Path& run);

  /// Like `load`, but a run that was only pre-trained is a `UsageError`.
  static SavedModel load_finetuned(const Path& run);

  /// Atomic. It leaves out the paths of the data and of the pre-trained run.
  void save(const Path& file) const;

  /// Whether the shape or scan with one of the hashes of `trained_on` kept any label to train on.
  bool used_labels_of(uint64_t hash) const {
    return trained_on.contains(hash) && (labels_used.empty() || labels_used.contains(hash));
  }

  /// Hashes of all that its encoder has seen, in this run or earlier ones.
  std::set<uint64_t> all_seen() const;

  /// For those who use the model: empty, or that its training was cut short.
  std::string caveat() const;

  /// `given`, falling back on what the training was told.
  data::ReadOptions reading_for(const data::ReadOptions& given) const;

  /// The codes that it predicts, with their names.
  data::ClassNames classes() const;
};

uint64_t hash_of(const NamedTensors& weights);

/// Hashes as a file's metadata holds them.
std::string as_text(const std::set<uint64_t>& hashes);
std::set<uint64_t> hashes_in(std::string_view text);

}  // namespace pointveil
