#pragma once

#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// Builds a mesh from boxes and tubes. z is up, and `foot` is the centre of a part's underside.
class Solids {
 public:
  // Sizes are given in braces, so that random draws in them are made in order with any compiler.
  void box(const Vec3& foot, const Vec3& size);
  /// Adds an upright, open cone or cylinder. `size` is its lower radius, upper radius and height.
  void tube(const Vec3& foot, const Vec3& size);
  void disc(const Vec3& centre, double radius) { tube(centre, {radius, 0, 0}); }

  /// Returns the mesh that `build(solids, arguments...)` makes.
  static io::Geometry mesh_of(const auto& build, auto&&... arguments) {
    Solids solids;
    std::invoke(build, solids, arguments...);
    return std::move(solids.mesh_).finish();
  }
  static io::Geometry box_mesh(const Vec3& size) { return mesh_of(&Solids::box, Vec3{}, size); }

 private:
  void quad(const std::array<Vec3, 4>& corners);

  io::GeometryBuilder mesh_;
};

}  // namespace pointveil::data
