#pragma once

#include "pointveil/data/entry.h"

namespace pointveil::data {

/// The file `source`, or those in that folder at any depth, by path. Each has the split and class
/// that its folders or its name give it. Hidden files and arrays of labels are left out.
std::vector<Entry> files_in(const Path& source);

/// The entry of `folder` that has this lower-case name in any letter case.
std::optional<Path> find_in(const Path& folder, const std::string& name);

}  // namespace pointveil::data
