#include "pointveil/data/objects/surface.h"

namespace pointveil::data {
namespace {

Triangle triangle_of(const io::Geometry& mesh, int64_t face) {
  const auto xyz = mesh.cloud.xyz.accessor<float, 2>();
  const auto faces = mesh.triangles.accessor<int64_t, 2>();
  const auto vertex = [&](int64_t i) {
    const auto row = xyz[faces[face][i]];
    return Vec3{row[0], row[1], row[2]};
  };
  return Triangle::of(vertex(0), vertex(1), vertex(2));
}

std::vector<double> cumulative_areas(const io::Geometry& mesh) {
  std::vector<double> areas(mesh.triangles.size(0));
  double total = 0;
  for (int64_t face = 0; face < std::ssize(areas); ++face) {
    const Triangle triangle = triangle_of(mesh, face);
    const auto [x, y, z] = cross(triangle.edge1, triangle.edge2);
    areas[face] = total += std::hypot(x, y, z) / 2;
  }
  return areas;
}

}  // namespace

double surface_area(const io::Geometry& mesh) {
  return mesh.triangles.size(0) == 0 ? 0 : cumulative_areas(mesh).back();
}

PointCloud sample_surface(const io::Geometry& mesh, int64_t count, Random& random,
                          std::vector<int64_t>* corners) {
  const std::vector<double> cumulative = cumulative_areas(mesh);
  const double total = cumulative.empty() ? 0 : cumulative.back();
  if (total == 0) throw Error("its faces have no area");

  PointCloud sample{.origin = mesh.cloud.origin, .xyz = at::empty({count, 3}, at::kFloat)};
  auto out = sample.xyz.accessor<float, 2>();
  for (int64_t i = 0; i < count; ++i) {
    const double drawn = total * (1 - random.uniform());
    const int64_t face = std::ranges::lower_bound(cumulative, drawn) - cumulative.begin();
    const auto [corner, edge1, edge2] = triangle_of(mesh, face);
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
    for (int axis = 0; axis < 3; ++axis)
      out[i][axis] = static_cast<float>(corner[axis] + u * edge1[axis] + v * edge2[axis]);
  }
  return sample;
}

}  // namespace pointveil::data
