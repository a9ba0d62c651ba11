#include "pointveil/data/synthetic/solids.h"

#include <numbers>

namespace pointveil::data {

void Solids::box(const Vec3& foot, const Vec3& size) {
  const Vec3 low{foot[0] - size[0] / 2, foot[1] - size[1] / 2, foot[2]};
  for (size_t axis = 0; axis < 3; ++axis) {
    for (const double side : {0, 1}) {
      const auto corner = [&](double u, double v) {
        Vec3 point = low;
        point[axis] += side * size[axis];
        point[(axis + 1) % 3] += u * size[(axis + 1) % 3];
        point[(axis + 2) % 3] += v * size[(axis + 2) % 3];
        return point;
      };
      quad({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
    }
  }
}

void Solids::tube(const Vec3& foot, const Vec3& size) {
  const auto [lower_radius, upper_radius, height] = size;
  constexpr int kSides = 20;
  const auto rim = [&](int side, double radius, double z) {
    const double angle = 2 * std::numbers::pi * side / kSides;
    return Vec3{foot[0] + radius * std::cos(angle), foot[1] + radius * std::sin(angle),
                foot[2] + z};
  };
  for (int side = 0; side < kSides; ++side) {
    quad({rim(side, lower_radius, 0), rim(side + 1, lower_radius, 0),
          rim(side + 1, upper_radius, height), rim(side, upper_radius, height)});
  }
}

void Solids::quad(const std::array<Vec3, 4>& corners) {
  const int64_t first = mesh_.points();
  for (const Vec3& corner : corners) mesh_.add_point(corner);
  mesh_.add_face(std::array{first, first + 1, first + 2, first + 3});
}

}  // namespace pointveil::data
