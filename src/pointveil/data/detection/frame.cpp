#include "pointveil/data/detection/frame.h"

#include "pointveil/core/hash.h"
#include "pointveil/data/scenes/scene_builder.h"
#include "pointveil/transforms/normals.h"

namespace pointveil::data {

Frame Frame::loaded() const {
  Frame result = *this;
  if (scan.store == nullptr) result.scan = about(scan.path, read_again);
  result.scan.ranks = std::make_shared<IntensityRanks>(result.scan.summary.intensities.get());
  return result;
}

void Frame::for_each(const Area& area,
                     const std::function<void(const io::ScanPoint&)>& visit) const {
  const auto& [objects, camera, alignment] = annotation;
  scan.store->for_each_leaf(alignment ? Area::everywhere() : area, [&](PointStore::Points leaf) {
    for (io::ScanPoint point : leaf) {
      if (alignment) point.xyz = alignment->apply(point.xyz);
      if (area.holds(point.xyz) && part.holds(point.xyz) && (!camera || camera->sees(point.xyz)))
        visit(point);
    }
  });
}

std::optional<Bounds> Frame::bounds() const {
  std::optional<Bounds> result;
  for_each(part, [&](const io::ScanPoint& point) {
    if (!result) result = {point.xyz, point.xyz};
    result->include({point.xyz, point.xyz});
  });
  scan.store->release();
  return result;
}

void Frame::count_points() {
  std::vector<Object>& objects = annotation.objects.value();
  if (has_instances) {
    for (int64_t row = 0; Object& object : objects)
      object.points = find_or(scan.summary.codes, row++, 0);
  }
  for (Object& object : objects) {
    if (object.points > 0) continue;
    object.points = 0;
    for_each(bev_area(object.box), [&, holds = object.box.interior()](const io::ScanPoint& point) {
      object.points += holds(point.xyz) ? 1 : 0;
    });
  }
  scan.store->release();
}

PointCloud Frame::cloud(const Area& area, const Vec3& origin, int64_t max_points,
                        const std::function<bool(const Vec3&)>& filter) const {
  constexpr int64_t kHeadroom = 8;  // `count_upper_bound` may be far above the true count
  const uint64_t stride =
      annotation.alignment ? 1 : 1 + scan.store->count_upper_bound(area) / (kHeadroom * max_points);
  SceneBuilder builder(origin);
  std::vector<float> echoes;
  std::vector<int64_t> owners;
  const int64_t objects = annotation.objects ? std::ssize(*annotation.objects) : 0;
  for_each(area, [&](const io::ScanPoint& point) {
    if ((stride > 1 && scramble(point.row) % stride != 0) || (filter && !filter(point.xyz))) return;
    builder.add(scan, point);
    echoes.insert(echoes.end(), {point.intensity, point.elongation});
    if (has_instances) owners.push_back(point.code >= 0 && point.code < objects ? point.code : -1);
  });
  scan.store->release();
  PointCloud points = builder.finish({});
  if (annotation.alignment && points.size() > 0) {
    const auto rotated = [&](const Vec3& axis) {
      return at::tensor(rotated_about_z(axis, annotation.alignment->yaw));
    };
    transforms::transform_normals(
        points, scan.extra_channels,
        at::stack({rotated({1, 0, 0}), rotated({0, 1, 0}), rotated({0, 0, 1})}));
  }
  points.fields["echo"] = at::tensor(echoes).view({-1, 2});
  if (has_instances) points.fields["owner"] = at::tensor(owners, at::kLong);
  return points;
}

Box Frame::in_file(const Box& box) const {
  Box result = annotation.alignment.value_or(Alignment()).undo(box);
  for (size_t axis = 0; axis < 3; ++axis) {
    result.centre[axis] /= scan.summary.scales[axis];
    result.size[axis] /= scan.summary.scales[axis];
  }
  return scan.summary.up.to_file(result);
}

uint64_t Frame::content_hash() const {
  uint64_t hash = hash_combine(scan.summary.content_hash, scan.summary.geometry_and_unit_hash);
  for (const Object& object : objects()) {
    hash = hash_combine(hash, hash_bytes(std::as_bytes(std::span(&object.box, 1))));
    hash = hash_combine(hash, hash_text(object.label) + (object.neutral ? 1 : 0));
  }
  return hash;
}

Area bev_area(const Box& box) {
  Bounds bounds{box.centre, box.centre};
  for (const Vec3& corner : box.corners()) bounds.include({corner, corner});
  return Area::of(bounds);
}

}  // namespace pointveil::data
