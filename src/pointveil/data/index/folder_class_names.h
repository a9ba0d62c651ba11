#pragma once

#include "pointveil/data/labels/class_names.h"

namespace pointveil::data {

/// The class names that hold in each folder of a data set. A classes.txt holds for its folder and
/// those below it. Codes that it does not name keep the names that they have in the folder above.
class FolderNames {
 public:
  /// `names` are those of `root` itself.
  FolderNames(const Path& root, ClassNames names);

  const ClassNames& of_root() const { return by_folder_.at(root_); }

  /// Those of the folder that holds `file`. They stay valid for as long as this object does.
  const ClassNames& of(const Path& file);

 private:
  const ClassNames& in(const Path& folder);

  Path root_;
  std::map<Path, ClassNames> by_folder_;
};

}  // namespace pointveil::data
