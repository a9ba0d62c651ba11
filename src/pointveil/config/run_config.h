#pragma once

#include "pointveil/config/compute.h"
#include "pointveil/config/resolve.h"
#include "pointveil/data/dataset.h"

namespace pointveil {

/// The version of all that a run stores. It rises when an older program would misread a run.
/// migration.h tells what the earlier versions mean.
inline constexpr int64_t kRunFormat = 2;

/// Whether a setting has no effect on the trained weights, so that it may change within a run.
inline bool changes_no_result(std::string_view key) {
  return key == "train.checkpoint_seconds" || key == "train.recompute" ||
         key == "train.validate_every";
}

/// All that defines a run: the content of its config.yaml.
struct RunConfig {
  // What was asked for.
  std::string command;  ///< "pretrain" or "finetune"
  std::string recipe_name;
  Recipe recipe;  ///< resolved, once the data is read
  data::DatasetRequest data;
  std::optional<PretrainedRecord> pretrained;
  ComputeRecord compute;

  // What reading the data found. Of `stats`, only the names and the scans' statistics are stored.
  data::DataStats stats;
  data::Fingerprint fingerprint;

  std::string program = POINTVEIL_VERSION;
  int64_t format = kRunFormat;

  /// Errors give the cause, but not the file.
  static RunConfig parse(std::string_view yaml);
  Json to_json() const;

  /// The length of the whole training.
  int64_t steps() const;
  /// How to read new data: as `given` says, and otherwise as the training data was read.
  data::ReadOptions reading_for(const data::ReadOptions& given) const;
  /// Refuses `--map` where the task has no use for it.
  void check_map(const data::ReadOptions& reading) const;

  /// How `wanted` would train differently, as lines of "key: ours, not theirs".
  std::vector<std::string> differences_from(const RunConfig& wanted) const;
  /// Refuses a config.yaml that is no longer the `original` that its weights were trained under.
  void refuse_edits_since(const RunConfig& original) const;
};

}  // namespace pointveil
