#pragma once

#include "pointveil/core/files.h"

// A stamp is a hash of the model, the input and the options from which `predict` wrote a file. When
// a job is run again, it skips the outputs that already have the right stamp.
// `Format::stamp_location` says where each format keeps it.

namespace pointveil::io {

/// The text before a stamp in a header: in a PLY or PCD comment, or a LAS field's description.
inline constexpr std::string_view kStampPrefix = "pointveil ";

/// Returns a file's stamp, or an empty string if it has none or cannot be read.
std::string stamp_of(const Path& path);

/// Returns a callback for `AtomicFile::commit` that stores `stamp` as an extended attribute, for a
/// format with no place for it. No other job can then see the file without its stamp. The stamp is
/// valid until the file is modified, and is lost on a file system without extended attributes.
std::function<void(const Path&)> stamper(const std::string& stamp);

}  // namespace pointveil::io
