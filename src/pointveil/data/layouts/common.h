#pragma once

#include <functional>

#include "pointveil/data/layouts/layouts.h"

// What the layouts share.

namespace pointveil::data {

/// The folder that holds `path`, or the one so many `levels` up. It is absolute.
Path above(const Path& path, int levels = 1);
inline std::string name_above(const Path& path, int levels = 1) {
  return above(path, levels).filename().string();
}

/// The files with this extension, for which `wanted` holds.
std::vector<Entry> files_where(const Download& download, std::string_view extension,
                               const std::function<bool(const Path&)>& wanted);

/// Whether `folder` is the download, or within it.
bool has_whole(const Download& download, const Path& folder);

/// Names that count from 0.
ClassNames counted(const std::vector<std::string>& names);

/// The lines of a text file. An error names it.
std::vector<std::string> lines_of(const Path& path);

/// A benchmark's official lists of each split's members.
class SplitLists {
 public:
  /// A text file with a name on each line, if there is one. Names lose their extensions.
  void add(const Path& list, Split split);
  void add(const Path& list, Split split, const std::vector<std::string>& names);

  /// Gives each entry the split of its name, and notes the names that no entry has.
  void apply(const Download& download, Listing& listing) const;

 private:
  std::map<std::string, Split> splits_;
  Path list_;
};

/// `table` with a column "label", which has one of `codes` for each row.
io::Table with_labels(const io::Table& table, std::vector<int32_t> codes);

/// The values of an array of labels with any shape. An error names its file.
std::vector<int32_t> codes_in(const Path& npy);

/// The rows of an NPY array of boxes with so many columns, perhaps none, each as `make` reads it.
/// An error names the file.
std::vector<Object> objects_in(const Path& npy, int64_t columns,
                               const std::function<Object(std::span<const double>)>& make);

/// ScanNet's twenty classes, by their NYU40 ids.
const ClassNames& scannet_classes();
ClassNames s3dis_classes();

/// That of a room in `area`, unless the user's own folders gave it one.
Split s3dis_split(const std::string& area, Split own);

/// The folder "tasks" of ScanNet's download, if there is one near a scene.
Path scannet_tasks_near(const Path& scene);

}  // namespace pointveil::data
