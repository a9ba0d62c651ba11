#pragma once

#include "pointveil/core/random.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

double surface_area(const io::Geometry& mesh);

/// `count` points drawn uniformly by area from a mesh, in random order. An error if it has no area.
/// `corners` gets, for each, the vertex of its triangle that weighs most in it.
PointCloud sample_surface(const io::Geometry& mesh, int64_t count, Random& random,
                          std::vector<int64_t>* corners = nullptr);

}  // namespace pointveil::data
