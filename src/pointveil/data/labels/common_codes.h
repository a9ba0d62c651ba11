#pragma once

#include <span>

#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/labels/code_map.h"

namespace pointveil::data {

/// Unifies the class codes of a set of scans whose folders may each have their own classes.txt.
/// Classes are matched by name. A class takes the model's code for its name, or else the first of
/// its own codes that means nothing else in the set, or else an unused code.
struct CommonCodes {
  ClassNames names;                          ///< by common code
  std::map<ClassNames, CodeMap> from_table;  ///< from each folder's codes to the common ones

  /// Returns the rules of `from_table` that merge codes which share a name in `table`.
  CodeMap merges_of(const ClassNames& table) const;

  /// `tables` are the distinct class names of the scans' folders, and `root` those of the top one.
  /// Unless `with_partial_labels`, a partial label is taken for no label.
  static CommonCodes of(const ClassNames& root, std::span<const ClassNames> tables,
                        const ClassNames& model_classes, bool with_partial_labels = true);
};

}  // namespace pointveil::data
