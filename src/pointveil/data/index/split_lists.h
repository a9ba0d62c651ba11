#pragma once

#include "pointveil/data/index/dataset_index.h"

// Text files with a name on each line.

namespace pointveil::data {

/// The lines of a list of files or scenes, without quotes and separators around them.
std::vector<std::string> names_listed_in(std::string_view text);

/// Likewise of a file. An error names it.
std::vector<std::string> lines_of(const Path& path);

/// The lists of each split's members, as benchmarks and OpenPCDet's ImageSets have them.
class SplitLists {
 public:
  /// A text file with a name on each line, if there is one. Names lose their extensions.
  void add(const Path& list, Split split);
  void add(const Path& list, Split split, const std::vector<std::string>& names);

  /// Gives each entry the split of its name, and notes the names that no entry has, unless the
  /// `source` that the user named is only a part of what the lists came with.
  void apply(const Path& source, DatasetIndex& index) const;

 private:
  std::map<std::string, Split> splits_;
  Path list_;
};

}  // namespace pointveil::data
