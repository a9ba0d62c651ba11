#include "pointveil/io/mesh/polygon.h"

#include <algorithm>
#include <cmath>

#include "pointveil/core/error.h"

namespace pointveil::io {
namespace {

/// A corner in the face's plane.
struct Corner {
  int64_t row;
  double u, v;
};

/// Returns twice the signed area, which is positive if a, b and c run anticlockwise.
double signed_area(const Corner& a, const Corner& b, const Corner& c) {
  return (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
}

/// Projects the face along the axis nearest to its normal, so that it runs anticlockwise.
std::vector<Corner> projected(std::span<const Vec3> points, std::span<const int64_t> corners) {
  const auto along = [&](size_t corner, size_t axis) {
    return points[corners[corner % corners.size()]][axis % 3] - points[corners[0]][axis % 3];
  };
  Vec3 normal{};
  for (size_t axis = 0; axis < 3; ++axis) {
    for (size_t i = 0; i < corners.size(); ++i) {
      normal[axis] +=
          along(i, axis + 1) * along(i + 1, axis + 2) - along(i, axis + 2) * along(i + 1, axis + 1);
    }
  }
  const size_t up =
      std::ranges::max_element(normal, {}, [](double x) { return std::abs(x); }) - normal.begin();
  std::vector<Corner> ring;
  ring.reserve(corners.size());
  for (size_t i = 0; i < corners.size(); ++i) {
    ring.push_back({corners[i], along(i, up + 1), std::copysign(1, normal[up]) * along(i, up + 2)});
  }
  return ring;
}

/// Returns the triangle of corner i and its two neighbours.
std::array<Corner, 3> triangle_at(const std::vector<Corner>& ring, size_t i) {
  return {ring[(i + ring.size() - 1) % ring.size()], ring[i], ring[(i + 1) % ring.size()]};
}

bool is_convex(const std::vector<Corner>& ring) {
  for (size_t i = 0; i < ring.size(); ++i) {
    const auto [a, b, c] = triangle_at(ring, i);
    if (signed_area(a, b, c) < 0) return false;
  }
  return true;
}

/// Whether the triangle at corner i lies inside the face.
bool is_ear(const std::vector<Corner>& ring, size_t i) {
  const auto [a, b, c] = triangle_at(ring, i);
  const auto intrudes = [&](const Corner& p) {
    const auto is_at = [&](const Corner& q) { return p.u == q.u && p.v == q.v; };
    return signed_area(a, b, p) >= 0 && signed_area(b, c, p) >= 0 && signed_area(c, a, p) >= 0 &&
           !is_at(a) && !is_at(b) && !is_at(c);
  };
  return signed_area(a, b, c) == 0 ||
         (signed_area(a, b, c) > 0 && std::ranges::none_of(ring, intrudes));
}

/// Clips ears until one triangle is left. It stops early if the face intersects itself.
void clip_ears(std::vector<Corner>& ring, std::vector<int64_t>& triangles) {
  if (ring.size() > kMaxConcaveCorners) {
    throw Error("a concave face has {} corners, and the limit is {}: export it as triangles",
                ring.size(), kMaxConcaveCorners);
  }
  for (size_t i = 0, misses = 0; ring.size() > 3 && misses < ring.size();) {
    if (is_ear(ring, i)) {
      for (const Corner& corner : triangle_at(ring, i)) triangles.push_back(corner.row);
      ring.erase(ring.begin() + static_cast<ptrdiff_t>(i));
      i = (i + ring.size() - 1) % ring.size();
      misses = 0;
    } else {
      i = (i + 1) % ring.size();
      ++misses;
    }
  }
}

}  // namespace

void triangulate(std::span<const Vec3> points, std::span<const int64_t> corners,
                 std::vector<int64_t>& triangles) {
  if (corners.size() == 3) {
    triangles.insert(triangles.end(), corners.begin(), corners.end());
    return;
  }
  std::vector<Corner> ring = projected(points, corners);
  if (!is_convex(ring)) clip_ears(ring, triangles);
  for (size_t i = 2; i < ring.size(); ++i) {
    triangles.insert(triangles.end(), {ring[0].row, ring[i - 1].row, ring[i].row});
  }
}

}  // namespace pointveil::io
