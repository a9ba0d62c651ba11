#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/geometry.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::io {

/// Writes every point of `geometry` with its label and confidence, and any triangles, as binary
/// PLY. It is atomic.
void write_labelled_ply(const Path& out, const Geometry& geometry, const Labelling& labelling);

}  // namespace pointveil::io
