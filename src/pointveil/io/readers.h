#pragma once

#include "pointveil/io/column_map.h"
#include "pointveil/io/geometry.h"

// One reader for each format. `bytes` must outlive a table. Errors give the cause alone.

namespace pointveil::io {

Table read_text(std::string_view bytes, const FieldOptions& choice);
Table read_pts(std::string_view bytes, const FieldOptions& choice);
Table read_ptx(std::string_view bytes, const FieldOptions& choice);
Table read_pcd(std::string_view bytes, const FieldOptions& choice);
Table read_ply(std::string_view bytes, const FieldOptions& choice);
Table read_las(std::string_view bytes, const FieldOptions& choice);
Table read_e57(std::string_view bytes, const FieldOptions& choice);
/// Rows of float32 or float64 x, y, z and intensity, or of the chosen columns.
Table read_kitti(std::string_view bytes, const FieldOptions& choice);

Geometry parse_obj(std::string_view bytes);
Geometry parse_off(std::string_view bytes);
Geometry parse_ply(std::string_view bytes);
Geometry parse_stl(std::string_view bytes);
Geometry parse_glb(std::string_view bytes);

}  // namespace pointveil::io
