#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pointveil/config/registry.h"
#include "pointveil/core/json.h"
#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/read_options.h"
#include "pointveil/data/scenes/scan_stats.h"

namespace pointveil {

/// The version of all that a run stores. It rises when an older program would misread a run.
/// migration.h tells what the earlier ones mean.
inline constexpr int64_t kRunFormat = 2;

/// Whether a setting only trades time for memory or safety, so that it may change within a run.
inline bool changes_no_result(std::string_view key) {
  return key == "train.checkpoint_seconds" || key == "train.recompute";
}

/// All that defines a run: the content of its config.yaml.
struct Config {
  std::string command;  ///< that began it
  std::string recipe;
  Json data;      ///< path, synthetic, samples, hash and classes; more for scenes
  Json compute;   ///< threads, precision, device and ranks
  Json settings;  ///< the recipe's sections, resolved
  std::string program = POINTVEIL_VERSION;
  int64_t format = kRunFormat;

  /// Errors give the cause alone.
  static Config parse(std::string_view yaml);
  Json to_json() const;

  // `key` is "classes" or "parts".
  data::ClassNames class_names(const std::string& key = "classes") const;
  void set_class_names(const data::ClassNames& names, const std::string& key = "classes");
  /// The user's own name for a picture's layer such as "class 2" or "part 2", if it has one.
  std::string name_of_layer(const std::string& layer) const;

  /// How the training data was read.
  data::ReadOptions reading() const;
  void set_reading(const data::ReadOptions& reading);
  /// Refuses a map of codes where the run has no use for one.
  void check_map(const data::ReadOptions& reading) const;

  /// Of the training scans. What was not measured is 0.
  data::ScanStats scan_stats() const;
  void set_scan_stats(const data::ScanStats& stats);

  Method method() const;
  int64_t steps() const;

  /// How `wanted` would train differently, as lines of "key: ours, not theirs".
  std::vector<std::string> differences_from(const Config& wanted) const;

  /// Refuses a config.yaml that is no longer the `original` that its weights were trained under.
  void refuse_edits_since(const Config& original) const;
};

}  // namespace pointveil
