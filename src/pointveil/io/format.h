#pragma once

#include <string>

#include "pointveil/core/files.h"
#include "pointveil/io/arrays/array.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/geometry.h"

// A file's format is told by its extension. Errors give the cause alone.

namespace pointveil::io {

/// In lower case, with its dot.
std::string extension_of(const Path& path);

bool is_supported(const Path& path);
/// ".las, .laz, ...", for messages.
std::string supported_formats();

bool is_las(const Path& path);
/// Whether the format is one of faces: OFF, OBJ, STL or GLB. PLY is of either.
bool is_mesh_format(const Path& path);
/// A point on each line: PTS, XYZ, TXT, CSV, TSV or ASC.
bool is_text_format(const Path& path);
/// NPY, NPZ or HDF5, which may hold many shapes.
bool is_array_format(const Path& path);
/// Whether the format is one that only scanners write.
bool is_scanner_format(const Path& path);

/// From its header or its size, without reading it; 0 if it cannot be opened.
double estimate_points(const Path& path);

/// An error if it is empty.
std::shared_ptr<const MappedFile> map_nonempty(const Path& path);

/// The points of a file of any format. A mesh gives its vertices.
Table read_table(const Path& path, const FieldOptions& choice);

/// Of PLY, or of a format of faces.
Geometry read_mesh(const Path& path);

Arrays read_arrays(const Path& path);

/// The array of an NPY file.
Array read_array(const Path& path);

}  // namespace pointveil::io
