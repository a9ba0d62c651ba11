#include "pointveil/data/synthetic/virtual_scene.h"

#include "pointveil/ops/boxes.h"

namespace pointveil::data {
namespace {

Vec3 minus(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// `slowness` is one over the direction.
bool meets(const Bounds& bounds, const Vec3& from, const Vec3& slowness, double farthest) {
  double nearest = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double a = (bounds.min[axis] - from[axis]) * slowness[axis];
    const double b = (bounds.max[axis] - from[axis]) * slowness[axis];
    nearest = std::max(nearest, std::min(a, b));
    farthest = std::min(farthest, std::max(a, b));
  }
  return nearest <= farthest;
}

/// By Möller and Trumbore's method; infinite if it misses.
double distance_to(const std::array<Vec3, 3>& triangle, const Vec3& from, const Vec3& direction) {
  const auto& [corner, first, second] = triangle;
  const Vec3 normal = cross(direction, second);
  const double scale = 1 / dot(first, normal);
  const Vec3 offset = minus(from, corner);
  const double u = dot(offset, normal) * scale;
  if (!(u >= 0 && u <= 1)) return INFINITY;
  const Vec3 other = cross(offset, first);
  const double v = dot(direction, other) * scale;
  const double distance = dot(second, other) * scale;
  return v >= 0 && u + v <= 1 && distance > 0 ? distance : INFINITY;
}

}  // namespace

VirtualScene::Prop VirtualScene::place(io::Geometry mesh, const Vec3& foot, double yaw,
                                       int32_t code) {
  const auto [low, high] = mesh.bounds;
  Prop prop{std::move(mesh), foot, yaw, code};
  prop.box = {prop.placed({(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2}),
              minus(high, low), wrapped_angle(yaw)};
  return prop;
}

bool VirtualScene::has_room_for(const Prop& prop, double gap) const {
  std::array grown{prop.box};
  for (double& side : grown[0].size) side += 2 * gap;
  return !ops::box_ious(as_tensor(grown), as_tensor(taken_), ops::Overlap::kGround)
              .any()
              .item<bool>();
}

void VirtualScene::add(Prop prop, bool takes_room, bool is_object) {
  if (takes_room) taken_.push_back(prop.box);
  if (is_object) objects_.push_back({prop.box, std::to_string(prop.code)});

  Target& target = targets_.emplace_back(Bounds{prop.box.centre, prop.box.centre});
  for (const Vec3& corner : prop.box.corners()) target.bounds.include({corner, corner});
  const auto xyz = prop.mesh.coordinates.accessor<double, 2>();
  const auto faces = prop.mesh.triangles.accessor<int64_t, 2>();
  for (int64_t face = 0; face < faces.size(0); ++face) {
    const auto corner = [&](int64_t i) {
      const auto own = xyz[faces[face][i]];
      return prop.placed({own[0], own[1], own[2]});
    };
    target.triangles.push_back(
        {corner(0), minus(corner(1), corner(0)), minus(corner(2), corner(0))});
  }
  props_.push_back(std::move(prop));
}

std::optional<VirtualScene::Hit> VirtualScene::cast(const Vec3& from, const Vec3& direction,
                                                    double farthest) const {
  const Vec3 slowness{1 / direction[0], 1 / direction[1], 1 / direction[2]};
  std::optional<Hit> hit;
  for (size_t prop = 0; prop < targets_.size(); ++prop) {
    if (!meets(targets_[prop].bounds, from, slowness, farthest)) continue;
    for (const auto& triangle : targets_[prop].triangles) {
      if (const double distance = distance_to(triangle, from, direction); distance < farthest)
        hit = {farthest = distance, prop};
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
