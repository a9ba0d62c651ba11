#include "pointveil/data/synthetic/virtual_scene.h"

#include "pointveil/ops/boxes.h"

namespace pointveil::data {
namespace {

double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// The slab test of a ray against an axis-aligned box.
bool hits_bounds(const Bounds& bounds, const Vec3& from, const Vec3& inverse_direction,
                 double max_distance) {
  double min_distance = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double a = (bounds.min[axis] - from[axis]) * inverse_direction[axis];
    const double b = (bounds.max[axis] - from[axis]) * inverse_direction[axis];
    min_distance = std::max(min_distance, std::min(a, b));
    max_distance = std::min(max_distance, std::max(a, b));
  }
  return min_distance <= max_distance;
}

/// The Möller-Trumbore ray-triangle intersection. The distance is infinite if the ray misses.
double distance_to(const Triangle& triangle, const Vec3& from, const Vec3& direction) {
  const auto& [corner, edge1, edge2] = triangle;
  const Vec3 p = cross(direction, edge2);
  const double inverse_det = 1 / dot(edge1, p);
  const Vec3 offset = minus(from, corner);
  const double u = dot(offset, p) * inverse_det;
  if (!(u >= 0 && u <= 1)) return INFINITY;
  const Vec3 q = cross(offset, edge1);
  const double v = dot(direction, q) * inverse_det;
  const double distance = dot(edge2, q) * inverse_det;
  return v >= 0 && u + v <= 1 && distance > 0 ? distance : INFINITY;
}

}  // namespace

VirtualScene::Prop VirtualScene::place(io::Geometry mesh, const Vec3& foot, double yaw,
                                       int32_t code) {
  const auto [low, high] = mesh.bounds;
  Prop prop{std::move(mesh), {yaw, foot}, code};
  const Vec3 centre{(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
  prop.box = {prop.pose.apply(centre), minus(high, low), wrapped_angle(yaw)};
  return prop;
}

bool VirtualScene::has_room_for(const Prop& prop, double gap) const {
  std::array grown{prop.box};
  for (double& side : grown[0].size) side += 2 * gap;
  const Tensor ious = ops::box_ious(as_tensor(grown), as_tensor(obstacles_), ops::Overlap::kBev);
  return !ious.any().item<bool>();
}

void VirtualScene::add(Prop prop, bool is_obstacle, bool is_object) {
  if (is_obstacle) obstacles_.push_back(prop.box);
  if (is_object) objects_.push_back({prop.box, std::to_string(prop.code)});

  prop.bounds = {prop.box.centre, prop.box.centre};
  for (const Vec3& corner : prop.box.corners()) prop.bounds.include({corner, corner});
  const auto xyz = prop.mesh.coordinates.accessor<double, 2>();
  const auto faces = prop.mesh.triangles.accessor<int64_t, 2>();
  for (int64_t face = 0; face < faces.size(0); ++face) {
    const auto corner = [&](int64_t i) {
      const auto local = xyz[faces[face][i]];
      return prop.pose.apply({local[0], local[1], local[2]});
    };
    prop.triangles.push_back(Triangle::of(corner(0), corner(1), corner(2)));
  }
  props_.push_back(std::move(prop));
}

std::optional<VirtualScene::Hit> VirtualScene::cast(const Vec3& from, const Vec3& direction,
                                                    double max_distance) const {
  const Vec3 inverse_direction{1 / direction[0], 1 / direction[1], 1 / direction[2]};
  std::optional<Hit> hit;
  for (size_t prop = 0; prop < props_.size(); ++prop) {
    if (!hits_bounds(props_[prop].bounds, from, inverse_direction, max_distance)) continue;
    for (const auto& triangle : props_[prop].triangles) {
      if (const double distance = distance_to(triangle, from, direction); distance < max_distance)
        hit = {max_distance = distance, prop};
    }
  }
  return hit;
}

std::vector<ScanSource> generated_scans(std::string_view set, Split split, int64_t count,
                                        std::vector<io::Column> columns,
                                        VirtualScene (*build)(Random&),
                                        std::vector<double> (*scan)(const VirtualScene&, Random&)) {
  std::vector<ScanSource> sources;
  for (int64_t i = 0; i < count; ++i) {
    const Random stream(set, {static_cast<int64_t>(split), i});
    const auto open = [=] {
      Random random = stream;
      const auto values = std::make_shared<std::vector<double>>(scan(build(random), random));
      const size_t width = columns.size();
      const auto for_each = [=](const io::Table::Visitor& visit) {
        for (size_t at = 0; at < values->size(); at += width)
          visit({std::span(*values).subspan(at, width)});
      };
      return std::make_unique<io::ScanFile>(
          io::Table{columns, static_cast<int64_t>(values->size() / width), for_each},
          io::FieldOptions());
    };
    const auto objects = [=] {
      Random random = stream;
      return build(random).objects();
    };
    sources.push_back({.path = fmt::format("{}/{}[{}]", set, name_of(split), i),
                       .open = open,
                       .annotation = AnnotationSource::of({}, objects)});
  }
  return sources;
}

}  // namespace pointveil::data
