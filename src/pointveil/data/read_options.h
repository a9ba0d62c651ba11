#pragma once

#include <string>

#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/labels/code_map.h"
#include "pointveil/io/column_map.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::data {

/// The user's options for reading their data.
struct ReadOptions : io::FieldOptions {
  int64_t colour_bits = 0;  ///< 8 or 16, or 0 to infer it from each file's brightest value.
  std::string variant;      ///< The variant of a benchmark that has several.
  bool boxes = false;       ///< For detection: a text file named like a scan holds its boxes.
  bool skip_bad = false;    ///< Whether to go on without the files that cannot be read.
  std::string up;           ///< "x", "y" or "z". Empty means the format's up axis, or z.
  CodeMap map;              ///< It merges and renames the points' class codes.

  bool insist = false;  ///< Whether to go on with a scan that is unlike a model's training data.

  // The same options as a model was trained with. They are fallbacks, for files without a CRS and
  // for data that has such a variant.
  std::string trained_unit, trained_variant, trained_up;
  CodeMap trained_map;
  /// It merges the codes that shared a name in training, in folders that do not name them.
  CodeMap trained_merges;

  ClassNames model_classes;  ///< A class in the data that has one of these names takes its code.
  bool glb_is_y_up = true;   ///< It is false for a model that was trained on unrotated GLB files.

  /// The channels to read beside the standard ones. `with_channels_of` sets them.
  std::vector<transforms::Channel> extra_channels;

  /// Returns these options, with those of a model's `training` as fallbacks.
  ReadOptions after(const ReadOptions& training) const;

  /// Returns these options, set to read all that a model with this `input` takes. It throws a
  /// `UsageError` if that includes the label field.
  ReadOptions with_channels_of(const transforms::SceneInput& input,
                               bool has_point_labels = true) const;

  /// Returns the rules of `map` that the model's training did not have.
  CodeMap new_rules() const { return map.without(trained_map); }

  /// Returns the map that is applied to a file's codes: the training's rules and then the new ones,
  /// except that a new rule alone decides for the code that it names.
  CodeMap combined_map() const;

  /// Returns all the options that affect what is read from a file, for use in a cache key.
  std::string text() const;

  /// Returns the part of `text` for the up axis and the maps. It is empty if they are not set.
  std::string up_and_map_text() const;
};

}  // namespace pointveil::data
