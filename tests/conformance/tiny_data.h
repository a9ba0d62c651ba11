#pragma once

#include "pointveil/config/registry.h"
#include "pointveil/workflows/model.h"
#include "support/support.h"

namespace pointveil::test {

/// Writes a small labelled data set with a train and a test split, of the kind that `task`
/// declares, and returns its folder. It is written once for each kind, and removed when the process
/// ends.
Path tiny_data_for(const TaskSpec& task);

/// A cloud like those of that data set, though not one of them.
Points unseen_points(DataKind kind);
/// The `--category` of that cloud, if the task takes one.
inline std::string unseen_category(const TaskSpec& task) {
  return task.flags.contains("--category") ? "rod" : "";
}

}  // namespace pointveil::test
