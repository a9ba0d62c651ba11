#pragma once

#include <string>

#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/labels/code_map.h"
#include "pointveil/io/column_map.h"

namespace pointveil::data {

/// What the user says of their data, where the files do not.
struct ReadOptions : io::FieldOptions {
  int64_t colour_bits = 0;  ///< 8 or 16; 0 to tell from each file's brightest value
  std::string variant;      ///< of a benchmark that has several
  bool boxes = false;       ///< the job is about boxes, so a text file named as a scan holds those
  bool skip_bad = false;    ///< go on without the files that cannot be read
  std::string up;           ///< "x", "y" or "z"; empty for the format's up axis, or z
  CodeMap map;              ///< merges and renames the codes of points

  // What a model's training was told: for files without a CRS, and for data with such a variant.
  std::string usual_unit, usual_variant, usual_up;
  CodeMap usual_map;
  /// Merges the codes that had one name, in files whose folders do not name them.
  CodeMap usual_merges;

  ClassNames model_classes;  ///< a class of the data with one of these names takes its code
  bool glb_is_y_up = true;   ///< false for a model that learnt GLB files with their axes as stored

  /// This, falling back on what a `training` was told.
  ReadOptions after(const ReadOptions& training) const;

  /// The rules of `map` that the model's training did not have.
  CodeMap new_rules() const { return map.without(usual_map); }

  /// What happens to a file's codes: `map`, and for other codes the training's and then the new
  /// rules.
  CodeMap whole_map() const;

  /// All that changes what a file gives.
  std::string text() const;

  /// The part of `text` that tells of the up axis and the maps; empty if there is nothing to tell.
  std::string up_and_map_text() const;
};

}  // namespace pointveil::data
