#pragma once

#include <span>
#include <vector>

#include "pointveil/core/point_cloud.h"

namespace pointveil::io {

/// Cutting a concave face takes more than linear time, so its size is limited.
inline constexpr size_t kMaxConcaveCorners = 4096;

/// Appends to `triangles` the corners of the n - 2 triangles that cover a face of n `corners`,
/// which are rows of `points`. The face may be concave.
void triangulate(std::span<const Vec3> points, std::span<const int64_t> corners,
                 std::vector<int64_t>& triangles);

}  // namespace pointveil::io
