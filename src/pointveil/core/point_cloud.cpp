#include "pointveil/core/point_cloud.h"

#include <algorithm>
#include <limits>

#include "pointveil/core/error.h"

namespace pointveil {

PointCloud PointCloud::select(const Tensor& rows) const {
  PointCloud part{origin, xyz.index_select(0, rows), {}, boxes, box_classes};
  for (const auto& [name, values] : fields) part.fields[name] = values.index_select(0, rows);
  return part;
}

PointCloud PointCloud::from_coordinates(const Tensor& coordinates) {
  const Bounds bounds = Bounds::of(coordinates);
  PointCloud cloud{.xyz = at::empty(coordinates.sizes(), at::kFloat)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const double extent = bounds.max[axis] - bounds.min[axis];
    if (extent > std::numeric_limits<float>::max()) {
      throw Error("its coordinates span {:g} units, more than float32 holds", extent);
    }
    cloud.origin[axis] = bounds.min[axis] + extent / 2;
  }
  const auto values = elements<double>(coordinates);
  const auto offsets = elements<float>(cloud.xyz);
  for (size_t i = 0; i < values.size(); ++i) {
    offsets[i] = static_cast<float>(values[i] - cloud.origin[i % 3]);
  }
  return cloud;
}

Bounds Bounds::of(const Tensor& coordinates) {
  const auto values = elements<double>(coordinates);
  if (values.empty()) return {};
  const Vec3 first{values[0], values[1], values[2]};
  Bounds bounds{first, first};
  for (size_t point = 0; point < values.size(); point += 3) {
    for (size_t axis = 0; axis < 3; ++axis) {
      bounds.min[axis] = std::min(bounds.min[axis], values[point + axis]);
      bounds.max[axis] = std::max(bounds.max[axis], values[point + axis]);
    }
  }
  return bounds;
}

}  // namespace pointveil
