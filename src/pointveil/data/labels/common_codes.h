#pragma once

#include <span>

#include "pointveil/data/index/folder_class_names.h"
#include "pointveil/data/labels/code_map.h"

namespace pointveil::data {

/// One code for each class of a set of scans, whose folders may each use their own. A class is
/// known by its name. It takes the code that the model has for that name, or else the first of its
/// own codes that means nothing else in the set, or else a free one.
struct CommonCodes {
  ClassNames names;                          ///< by common code
  std::map<ClassNames, CodeMap> from_table;  ///< for each table of names that a folder has

  /// The rules of `from_table` that join codes which have one name in `table`.
  CodeMap merges_of(const ClassNames& table) const;

  /// `tables` are the distinct names that hold for the scans, and `root` those of the whole set.
  static CommonCodes of(const ClassNames& root, std::span<const ClassNames> tables,
                        const ClassNames& model_classes);
};

}  // namespace pointveil::data
