#pragma once

#include <string>
#include <vector>

#include "pointveil/inference/labeller.h"
#include "pointveil/workflows/saved_model.h"

namespace pointveil {

/// A saved model that labels points, as evaluate and predict use it.
struct SceneModel {
  SceneModel(const Path& run, const inference::Tiling& tiling);

  /// How `scan` differs from the training data in ways that may spoil its labels.
  std::vector<std::string> doubts_about(const data::Scan& scan) const;

  SavedModel saved;
  inference::Labeller labeller;
  data::CodeBook book;
};

}  // namespace pointveil
