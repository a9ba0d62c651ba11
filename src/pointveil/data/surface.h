#pragma once

#include "pointveil/core/random.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

double surface_area(const io::Geometry& mesh);

/// `count` points drawn uniformly by area from a mesh, in random order. An error if it has no area.
PointCloud sample_surface(const io::Geometry& mesh, int64_t count, Random& random);

}  // namespace pointveil::data
