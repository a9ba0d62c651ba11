#pragma once

#include "pointveil/data/containers.h"
#include "pointveil/data/index/file_record.h"

namespace pointveil::data {

/// Lists the file `source`, or the files in that folder at any depth, ordered by path. Each has the
/// split and class that its folders or name imply. Hidden files and label arrays are left out.
std::vector<FileRecord> list_files(const Path& source);

/// Finds the file or folder `name`, given in lower case, in `folder`, ignoring letter case.
std::optional<Path> find_child(const Path& folder, const std::string& name);

/// Returns the absolute path `levels` above `path`: its folder for 1, and itself for 0.
Path ancestor(const Path& path, int levels = 1);
inline std::string ancestor_name(const Path& path, int levels = 1) {
  return ancestor(path, levels).filename().string();
}

/// Returns whether `inner` is `outer` or lies in it. Links are not resolved.
bool is_within(const Path& inner, const Path& outer);

/// Returns `parse(bytes of the file)`. An error starts with the file's name.
auto parse_file(const Path& path, const auto& parse) {
  return about(path, [&] { return parse(MappedFile(path).bytes()); });
}

}  // namespace pointveil::data
