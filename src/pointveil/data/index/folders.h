#pragma once

#include "pointveil/data/index/file_record.h"

namespace pointveil::data {

/// The file `source`, or those in that folder at any depth, by path. Each has the split and class
/// that its folders or its name give it. Hidden files and arrays of labels are left out.
std::vector<FileRecord> files_in(const Path& source);

/// The entry of `folder` that has this lower-case name in any letter case.
std::optional<Path> find_in(const Path& folder, const std::string& name);

/// The folder that holds `path`, or the one so many `levels` up. It is absolute.
Path above(const Path& path, int levels = 1);
inline std::string name_above(const Path& path, int levels = 1) {
  return above(path, levels).filename().string();
}

/// Whether `inner` is `outer` or lies in it, by their names alone.
bool is_within(const Path& inner, const Path& outer);

}  // namespace pointveil::data
