#include "pointveil/transforms/shape.h"

#include <algorithm>
#include <cmath>

#include "pointveil/core/error.h"

namespace pointveil::transforms {
namespace {

/// (xyz - centre) * scale + shift, axis by axis.
Tensor moved(const Tensor& xyz, const Vec3& centre, const Vec3& scale, const Vec3& shift) {
  Tensor result = xyz.clone(at::MemoryFormat::Contiguous);
  const auto values = elements<float>(result);
  for (size_t point = 0; point < values.size(); point += 3) {
    for (size_t axis = 0; axis < 3; ++axis) {
      float& value = values[point + axis];
      value = static_cast<float>((value - centre[axis]) * scale[axis] + shift[axis]);
    }
  }
  return result;
}

}  // namespace

PointCloud resample(const PointCloud& cloud, int64_t count, Random& random) {
  if (cloud.size() == 0) throw Error("resample: the cloud has no points");
  if (cloud.size() == count) return cloud;
  return cloud.select(cloud.size() > count ? random.choose(count, cloud.size())
                                           : repeat_to(at::arange(cloud.size()), count));
}

PointCloud to_unit_sphere(PointCloud cloud) {
  // In float64, so that the squares neither overflow nor vanish in any unit.
  const auto xyz = cloud.xyz.accessor<float, 2>();
  Vec3 mean{};
  for (int64_t i = 0; i < cloud.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) mean[axis] += xyz[i][axis];
  }
  for (double& sum : mean) sum /= static_cast<double>(cloud.size());

  double squared_radius = 0;
  for (int64_t i = 0; i < cloud.size(); ++i) {
    const Vec3 gap{xyz[i][0] - mean[0], xyz[i][1] - mean[1], xyz[i][2] - mean[2]};
    squared_radius = std::max(squared_radius, gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]);
  }
  const double scale = squared_radius > 0 ? 1 / std::sqrt(squared_radius) : 1;
  cloud.xyz = moved(cloud.xyz, mean, {scale, scale, scale}, {});
  cloud.origin = {};
  return cloud;
}

void ShapeInput::declare(Settings& settings) {
  settings.read("points", points, 1, kMostShapePoints);
  settings.read("stretch", stretch, 1, 10);
  settings.read("shift", shift, 0, 10);
}

PointCloud ShapeInput::for_training(const PointCloud& cloud, Random& random) const {
  PointCloud shape = to_unit_sphere(resample(cloud, points, random));
  Vec3 scales{};
  Vec3 shifts{};
  for (double& value : scales) value = random.uniform(1 / stretch, stretch);
  for (double& value : shifts) value = random.uniform(-shift, shift);
  shape.xyz = moved(shape.xyz, {}, scales, shifts);
  return shape;
}

PointCloud ShapeInput::for_inference(const PointCloud& cloud) const {
  Random fixed("inference");
  return to_unit_sphere(resample(cloud, points, fixed));
}

}  // namespace pointveil::transforms
