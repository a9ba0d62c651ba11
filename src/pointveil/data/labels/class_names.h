#pragma once

#include <map>
#include <string>

#include "pointveil/core/files.h"
#include "pointveil/data/containers.h"

namespace pointveil::data {

/// Class names by code.
using ClassNames = std::map<int64_t, std::string>;

/// Gives `names` consecutive codes, starting at `first`.
ClassNames numbered(const std::vector<std::string>& names, int64_t first = 0);

/// Parses a classes.txt. Its lines are either all "code name", or names whose codes count from 0.
/// Spaces, a tab, a comma, a semicolon, a colon or a dash between spaces may separate code and
/// name. Several codes may have one name.
ClassNames parse_class_names(std::string_view text);

/// Reads a `file` such as classes.txt in `folder`. The result is empty if there is no such file.
ClassNames class_names_in(const Path& folder, const std::string& file = "classes.txt");

/// Normalises a class name for comparison: A to Z become lower case, and accents are composed
/// (NFC), as macOS writes file names decomposed (NFD).
std::string class_key(std::string_view name);

/// Returns the name of `code`, or the code as text if it has none.
std::string name_of(const ClassNames& names, int64_t code);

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
