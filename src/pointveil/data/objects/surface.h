#pragma once

#include "pointveil/core/random.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

inline Vec3 minus(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A triangle as one corner and the two edges that leave it.
struct Triangle {
  Vec3 corner, edge1, edge2;

  static Triangle of(const Vec3& a, const Vec3& b, const Vec3& c) {
    return {a, minus(b, a), minus(c, a)};
  }
};

double surface_area(const io::Geometry& mesh);

/// Samples `count` points uniformly from a mesh's surface, in random order. Throws if it has no
/// area. `corners` receives, for each point, the vertex with the largest barycentric weight.
PointCloud sample_surface(const io::Geometry& mesh, int64_t count, Random& random,
                          std::vector<int64_t>* corners = nullptr);

}  // namespace pointveil::data
