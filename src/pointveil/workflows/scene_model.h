#pragma once

#include <string>
#include <vector>

#include "pointveil/inference/labeller.h"
#include "pointveil/workflows/saved_model.h"

namespace pointveil {

/// A saved model that labels points, as evaluate and predict use it.
struct SceneModel {
  SceneModel(const Path& run, const inference::Tiling& tiling);

  /// `given`, falling back on what the training was told.
  data::ScanReading reading_for(data::ScanReading given) const;

  /// Takes the names that some data gives to codes, except for the model's own classes.
  void adopt(const data::ClassNames& names);

  /// How `scan` differs from the training data in ways that may spoil its labels.
  std::vector<std::string> doubts_about(const data::Scan& scan) const;

  SavedModel saved;
  inference::Labeller labeller;
  data::CodeBook book;
};

}  // namespace pointveil
