#pragma once

#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// A mesh put together from simple parts, for generated data. z is up, and `foot` is the centre
/// of a part's underside.
class Solids {
 public:
  void box(const Vec3& foot, const Vec3& size);
  /// An upright cone or cylinder, open at both ends.
  void tube(const Vec3& foot, double lower_radius, double upper_radius, double height);
  void disc(const Vec3& centre, double radius) { tube(centre, radius, 0, 0); }

  io::Geometry finish() && { return std::move(mesh_).finish(); }

 private:
  void quad(const std::array<Vec3, 4>& corners);

  io::GeometryBuilder mesh_;
};

}  // namespace pointveil::data
