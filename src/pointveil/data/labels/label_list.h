#pragma once

#include <map>
#include <optional>

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/labels/label_budget.h"

namespace pointveil::data {

/// The scenes, points or boxes whose labels a training may use, as ScanNet's data-efficient lists
/// give them.
struct LabelList {
  using Rows = std::optional<std::vector<int64_t>>;  ///< sorted indices; nothing for all

  std::string name;
  std::map<std::string, Rows> scenes;

  uint64_t hash() const;

  /// Finds a scene by its name or its file's name. Returns null if it is not listed.
  const Rows* of(const std::string& scene, const Path& file) const;

  /// Reads text with a scene on each line, or a pickled dictionary from scenes to point indices.
  static LabelList parse(std::string_view bytes);

  /// Finds the list that the budget names, or the official one of its size if the data has that.
  static std::optional<LabelList> find(const LabelBudget& limit, const DatasetIndex& data,
                                       bool of_boxes = false);
};

}  // namespace pointveil::data
