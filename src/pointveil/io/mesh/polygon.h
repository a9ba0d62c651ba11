#pragma once

#include <span>
#include <vector>

#include "pointveil/core/point_cloud.h"

namespace pointveil::io {

/// Ear clipping takes more than linear time, so a concave face has a limited number of corners.
inline constexpr size_t kMaxConcaveCorners = 4096;

/// Appends to `triangles` the vertex indices of the n - 2 triangles that cover a face with n
/// `corners`, which are indices into `points`. The face may be concave.
void triangulate(std::span<const Vec3> points, std::span<const int64_t> corners,
                 std::vector<int64_t>& triangles);

}  // namespace pointveil::io
