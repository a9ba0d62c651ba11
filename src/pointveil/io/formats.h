#pragma once

#include <string>
#include <string_view>

#include "pointveil/core/files.h"
#include "pointveil/io/geometry.h"

namespace pointveil::io {

/// In lower case, with its dot.
std::string extension_of(const Path& path);

bool is_las(const Path& path);

/// Whether `read_geometry` or `ScanFile` knows the extension.
bool is_supported(const Path& path);
/// "PLY, OFF, ...", for messages.
std::string supported_formats();

/// Reads one cloud or mesh. An error names the file and the cause.
Geometry read_geometry(const Path& path);

// One parser for each format. Their errors give the cause alone.
Geometry parse_npy(std::string_view bytes);
Geometry parse_obj(std::string_view bytes);
Geometry parse_off(std::string_view bytes);
Geometry parse_ply(std::string_view bytes);
Geometry parse_stl(std::string_view bytes);

}  // namespace pointveil::io
