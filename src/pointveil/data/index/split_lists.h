#pragma once

#include "pointveil/data/index/dataset_index.h"

// Text files with a name on each line, such as the lists of a benchmark's splits.

namespace pointveil::data {

/// Returns the non-empty lines of `text`, without surrounding quotes, commas and blanks.
std::vector<std::string> names_listed_in(std::string_view text);

/// Does the same for a file. An error names the file.
std::vector<std::string> read_lines(const Path& path);

/// The lists of each split's members, as benchmarks and OpenPCDet's ImageSets have them.
class SplitLists {
 public:
  SplitLists() = default;

  /// Reads those lists of `splits` that exist in `folder`. `file_name` has {} for the split's name,
  /// as in "{}.txt". `to_name` turns each line into a name.
  SplitLists(const Path& folder, const std::string& file_name, const std::vector<Split>& splits,
             const std::function<std::string(const std::string&)>& to_name = std::identity());

  /// Adds the `names` of the file `list`, without their extensions. Throws if one has two splits.
  void add(const Path& list, Split split, const std::vector<std::string>& names);

  /// Gives each entry the split that lists its name, or `kNone`. Listed names without an entry get
  /// a note, unless `source`, which the user named, is only a part of the download.
  void apply(const Path& source, DatasetIndex& index) const;

 private:
  std::map<std::string, Split> splits_;
  Path last_list_;
};

}  // namespace pointveil::data
