#pragma once

#include "pointveil/core/files.h"

// A stamp says which labelling wrote a file, so that a job that is repeated can skip it.

namespace pointveil::io {

/// What comes before a stamp in a comment of PLY or PCD, or in the description of a LAS field.
inline constexpr std::string_view kStampPrefix = "pointveil ";

/// Empty if no labelling is known to have written it.
std::string stamp_of(const Path& path);

/// Text and NPY have no place for a stamp, so theirs is an extended attribute, where the file
/// system has those. It holds until the file is changed. This sets it as a file is committed, so
/// that no other job sees the file without it.
std::function<void(const Path&)> stamper(const std::string& stamp);

}  // namespace pointveil::io
