#pragma once

#include "pointveil/config/recipe.h"

namespace pointveil {

/// What a run records of the pre-trained encoder that it began from.
struct PretrainedRecord {
  std::string path;
  std::string hash;  ///< of its weights
  // Of an encoder of scans. Lengths are in metres.
  double voxel = 0, spacing = 0;
  std::map<std::string, bool> fields;       ///< whether it has seen colour, intensity and returns
  std::vector<std::string> extra_channels;  ///< the names of the other channels that it has seen
  /// Set if the run keeps that run's head too. It has the head's classes, if it has any.
  std::optional<data::ClassNames> head;
};

struct ResolvedRecipe {
  Recipe recipe;
  std::vector<std::string> notes;  ///< what was decided, for the user
};

/// Fills in the settings that follow the data and the pre-trained encoder: the classes, the voxel
/// size, the input fields and so on. It is a pure function, and resolving its result again with the
/// same arguments changes nothing.
ResolvedRecipe resolve(const Recipe& recipe, const data::DataStats& stats,
                       const std::optional<PretrainedRecord>& pretrained);

}  // namespace pointveil
