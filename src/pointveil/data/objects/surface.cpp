#include "pointveil/data/objects/surface.h"

#include <algorithm>
#include <cmath>

#include "pointveil/core/error.h"

namespace pointveil::data {
namespace {

/// A triangle as a corner and the two edges from it.
struct Triangle {
  Vec3 corner, first, second;

  double area() const {
    const auto cross = [&](size_t a, size_t b) {
      return first[a] * second[b] - first[b] * second[a];
    };
    return std::hypot(cross(1, 2), cross(2, 0), cross(0, 1)) / 2;
  }
};

Triangle triangle_of(const io::Geometry& mesh, int64_t face) {
  const auto xyz = mesh.cloud.xyz.accessor<float, 2>();
  const auto corners = mesh.triangles.accessor<int64_t, 2>();
  Triangle found{};
  for (int axis = 0; axis < 3; ++axis) {
    found.corner[axis] = xyz[corners[face][0]][axis];
    found.first[axis] = xyz[corners[face][1]][axis] - found.corner[axis];
    found.second[axis] = xyz[corners[face][2]][axis] - found.corner[axis];
  }
  return found;
}

/// The area of the faces up to each.
std::vector<double> running_areas(const io::Geometry& mesh) {
  std::vector<double> so_far(mesh.triangles.size(0));
  double total = 0;
  for (int64_t face = 0; face < std::ssize(so_far); ++face) {
    so_far[face] = total += triangle_of(mesh, face).area();
  }
  return so_far;
}

}  // namespace

double surface_area(const io::Geometry& mesh) {
  return mesh.triangles.size(0) == 0 ? 0 : running_areas(mesh).back();
}

PointCloud sample_surface(const io::Geometry& mesh, int64_t count, Random& random,
                          std::vector<int64_t>* corners) {
  const std::vector<double> area_so_far = running_areas(mesh);
  const double total = area_so_far.empty() ? 0 : area_so_far.back();
  if (total == 0) throw Error("its faces have no area");

  PointCloud sample{.origin = mesh.cloud.origin, .xyz = at::empty({count, 3}, at::kFloat)};
  auto out = sample.xyz.accessor<float, 2>();
  for (int64_t i = 0; i < count; ++i) {
    const double drawn = total * (1 - random.uniform());
    const int64_t face = std::ranges::lower_bound(area_so_far, drawn) - area_so_far.begin();
    const auto [corner, first, second] = triangle_of(mesh, face);
    double u = random.uniform();
    double v = random.uniform();
    if (u + v > 1) {  // fold the far half of the parallelogram back
      u = 1 - u;
      v = 1 - v;
    }
    if (corners != nullptr) {
      const std::array weights{1 - u - v, u, v};
      const int64_t heaviest = std::ranges::max_element(weights) - weights.begin();
      corners->push_back(mesh.triangles.accessor<int64_t, 2>()[face][heaviest]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      out[i][axis] = static_cast<float>(corner[axis] + u * first[axis] + v * second[axis]);
    }
  }
  return sample;
}

}  // namespace pointveil::data
