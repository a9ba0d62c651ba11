#pragma once

#include <map>
#include <optional>

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/labels/label_budget.h"

namespace pointveil::data {

/// The scenes, points or boxes whose labels a training may use, as ScanNet's data-efficient lists
/// give them.
struct LabelList {
  using Rows = std::optional<std::vector<int64_t>>;  ///< that rise; nothing for all

  std::string name;
  std::map<std::string, Rows> scenes;

  uint64_t hash() const;

  /// Those of a scene, which is listed by its name or by its file's; nothing if it is not.
  const Rows* of(const std::string& scene, const Path& file) const;

  /// Text with a scene on each line, or a pickled dictionary of scenes and their points' numbers.
  static LabelList parse(std::string_view bytes);

  /// The list that `limit` names, or the official one of its size if that came with the data.
  static std::optional<LabelList> find(const LabelBudget& limit, const DatasetIndex& data,
                                       bool of_boxes = false);
};

}  // namespace pointveil::data
