#include "pointveil/transforms/shape.h"

#include "pointveil/core/error.h"
#include "pointveil/ops/sampling.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::transforms {
namespace {

/// xyz * scale + shift, axis by axis.
struct Stretch {
  Vec3 scale{1, 1, 1};
  Vec3 shift{};

  static Stretch draw(const ShapeInput& input, Random& random) {
    Stretch drawn;
    for (double& value : drawn.scale) value = random.uniform(1 / input.stretch, input.stretch);
    for (double& value : drawn.shift) value = random.uniform(-input.shift, input.shift);
    const double all = input.scale > 1 ? random.uniform(1 / input.scale, input.scale) : 1;
    for (double& value : drawn.scale) value *= all;
    return drawn;
  }

  void apply_to(const Tensor& xyz) const {
    const auto values = elements<float>(xyz);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(values[i] * scale[i % 3] + shift[i % 3]);
  }
};

PointCloud chosen_points(const PointCloud& cloud, const ShapeInput& input, Random* random) {
  Random fixed("inference");
  // Training chooses among some more than it needs, as Point-MAE does.
  const int64_t pool = random == nullptr ? input.points : input.points * 1200 / 1024;
  const bool thins = input.farthest && cloud.size() > pool;
  return resample(thins ? cloud.select(ops::farthest_points(cloud.xyz, pool)) : cloud, input.points,
                  random == nullptr ? fixed : *random);
}

}  // namespace

PointCloud resample(const PointCloud& cloud, int64_t count, Random& random) {
  if (cloud.size() == 0) throw Error("resample: the cloud has no points");
  if (cloud.size() == count) return cloud;
  return cloud.select(cloud.size() > count ? random.choose(count, cloud.size())
                                           : repeat_to(at::arange(cloud.size()), count));
}

void ShapeInput::declare(Settings& settings) {
  settings.read("points", points, 1, kMaxShapePoints);
  settings.read("farthest", farthest);
  settings.read("orientation", orientation);
  settings.read("stretch", stretch, 1, 10);
  settings.read("scale", scale, 1, 10);
  settings.read("shift", shift, 0, 10);
  settings.read("votes", votes, 1, 100);
  settings.read("grid", grid, 1, 1000);
  settings.read("features", features);
  settings.require(orientation == "aligned" || orientation == "upright" || orientation == "any" ||
                       orientation == "auto",
                   "orientation", "be aligned, upright, any or auto");
  settings.require(features == "paper" || features == "local", "features", "be paper or local");
}

int64_t ShapeInput::feature_count() const {
  return SceneInput{.features = features}.feature_count();
}

ShapeInput::View ShapeInput::view(const PointCloud& cloud, const Tensor& others,
                                  Random* random) const {
  PointCloud shape = chosen_points(cloud, *this, random);
  // Axes come from all the points, as a few would leave those of a round shape to chance.
  const Pose pose = Pose::of(orientation == "aligned" ? shape.xyz : cloud.xyz, orientation, random);
  const Tensor xyz = pose.normalise(others.defined() ? at::cat({shape.xyz, others}) : shape.xyz);
  if (random != nullptr) Stretch::draw(*this, *random).apply_to(xyz);

  shape.origin = {};
  shape.xyz = xyz.slice(0, 0, points);
  shape.fields["radius"] = at::scalar_tensor(pose.radius, at::kDouble).expand({points});
  if (in_voxels) {
    xyz.sub_(shape.xyz.amin(0)).mul_(grid);
    shape.fields["attributes"] = at::full({points, kAttributes}, NAN, at::kFloat);
    shape =
        SceneInput{.voxel = 1 / grid, .features = features, .has_ground = false}.described(shape);
  }
  return {shape, xyz.slice(0, points)};
}

}  // namespace pointveil::transforms
