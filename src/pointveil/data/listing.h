#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"

namespace pointveil::data {

enum class Split : uint8_t { kNone, kTrain, kVal, kTest };

/// "train", "val", "test", or "all" for no split.
std::string_view name_of(Split split);

/// A file of points, and what its place in the folder says of it.
struct Entry {
  Path path;
  Split split = Split::kNone;
  std::string folder;          ///< the first folder above it that is not a split's; may be empty
  std::optional<Path> labels;  ///< for "x_points.npy", the "x_labels.npy" beside it
  std::optional<Path> parts;   ///< and the "x_parts.npy"
};

/// The files of a data set. Listing opens none of them.
struct Listing {
  Path root;                   ///< the folder itself, or the one that a single file is in
  std::vector<Entry> entries;  ///< by path
  std::vector<Path> others;    ///< files of no format that can be read

  /// `path` is a file, or a folder that is searched at any depth, through links too. Hidden
  /// files and arrays of labels are passed over. An error if no file can be read.
  static Listing of(const Path& path);

  /// Like `of`, for the files that `reads` accepts, whose `formats` messages name.
  static Listing of(const Path& path, bool (*reads)(const Path&), const std::string& formats);

  /// The entries of one split.
  std::vector<Entry> in(Split split) const;
  /// The splits that have files.
  std::vector<Split> splits() const;
  /// Tells of the files that may hold points, in a format that cannot be read.
  void note_unread(Monitor& monitor) const;

  /// `kTrain` if there is such a split, and otherwise the files that are in none. It notes the
  /// files that nothing will read.
  Split training_split(Monitor& monitor) const;
};

/// Throws one error that lists the `failures` among so many `files`, if there are any.
void refuse_failures(const std::vector<std::string>& failures, size_t files);

/// The entry of `folder` that has this lower-case name in any letter case.
std::optional<Path> find_in(const Path& folder, const std::string& name);

}  // namespace pointveil::data
