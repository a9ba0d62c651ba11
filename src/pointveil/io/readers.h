#pragma once

#include "pointveil/io/column_map.h"
#include "pointveil/io/geometry.h"

// The readers that the records of `formats()` name. `bytes` is the whole file, and must outlive a
// `Table`. Errors give the cause without the path.

namespace pointveil::io {

Table read_text(std::string_view bytes, const FieldOptions& options);
Table read_pts(std::string_view bytes, const FieldOptions& options);
Table read_ptx(std::string_view bytes, const FieldOptions& options);
Table read_pcd(std::string_view bytes, const FieldOptions& options);
Table read_ply(std::string_view bytes, const FieldOptions& options);
Table read_las(std::string_view bytes, const FieldOptions& options);
/// Reads the number of points from the header of a LAS or LAZ file.
int64_t count_las_points(std::string_view bytes);
/// Reads all scans of the file, each transformed by its pose.
Table read_e57(std::string_view bytes, const FieldOptions& options);
/// Reads raw float32 or float64 rows of x, y, z and intensity, or of the columns that are named.
Table read_kitti(std::string_view bytes, const FieldOptions& options);

Geometry parse_obj(std::string_view bytes);
Geometry parse_off(std::string_view bytes);
Geometry parse_ply(std::string_view bytes);
Geometry parse_stl(std::string_view bytes);
Geometry parse_glb(std::string_view bytes);

}  // namespace pointveil::io
