// Wraps the caller's arrays as sources like those of files. They never touch the disk. A wrong
// shape is a `UsageError`.
#pragma once

#include "pointveil/data/scenes/scan.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// Returns one shape for `xyz` [N, 3], or B shapes for [B, N, 3].
std::vector<io::Geometry> shapes_in_memory(const Tensor& xyz);

/// `xyz` is [N, 3]. Each field is [N], or [N, 3] for "colour" and "normals". A name that is neither
/// standard nor one of the extra channels of `reading` is refused.
ScanSource scan_in_memory(const Tensor& xyz, const NamedTensors& fields,
                          const ReadOptions& reading);

}  // namespace pointveil::data
