// The caller's own arrays, as sources like those of files. Wrong sizes are a `UsageError`.
#pragma once

#include "pointveil/data/scenes/scan.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// From [N, 3] or [B, N, 3].
std::vector<io::Geometry> shapes_in_memory(const Tensor& xyz);

/// From [N, 3], and fields that are each [N], or [N, 3] for colour. Unknown names are refused.
ScanSource scan_in_memory(const Tensor& xyz, const NamedTensors& fields,
                          const ReadOptions& reading);

}  // namespace pointveil::data
