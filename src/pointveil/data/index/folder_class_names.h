#pragma once

#include "pointveil/data/labels/class_names.h"

namespace pointveil::data {

/// Finds the class names that apply in each folder of a data set. A classes.txt applies to its
/// folder and those below it. Codes that it does not name keep the names of the parent folder.
class FolderClassNames {
 public:
  /// `names` are the class names of `root` itself.
  FolderClassNames(const Path& root, ClassNames names);

  const ClassNames& of_root() const { return by_folder_.at(root_); }

  /// Returns the names that apply to `file`. The reference is valid as long as this object is.
  const ClassNames& of(const Path& file);

 private:
  const ClassNames& in(const Path& folder);

  Path root_;
  std::map<Path, ClassNames> by_folder_;
};

}  // namespace pointveil::data
