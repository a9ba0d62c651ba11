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

  static Stretch sample(const ShapeInput& input, Random& random) {
    Stretch stretch;
    for (double& value : stretch.scale) value = random.uniform(1 / input.stretch, input.stretch);
    for (double& value : stretch.shift) value = random.uniform(-input.shift, input.shift);
    const double uniform_scale = input.scale > 1 ? random.uniform(1 / input.scale, input.scale) : 1;
    for (double& value : stretch.scale) value *= uniform_scale;
    return stretch;
  }

  void apply_to(const Tensor& xyz) const {
    const auto values = elements<float>(xyz);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(values[i] * scale[i % 3] + shift[i % 3]);
  }
};

PointCloud sample_points(const PointCloud& cloud, const ShapeInput& input, Random* random) {
  Random fixed("inference");
  // As in Point-MAE, training takes a random subset of a slightly larger FPS sample.
  const int64_t pool = random == nullptr ? input.points : input.points * 1200 / 1024;
  const bool uses_fps = input.farthest && cloud.size() > pool;
  return resample(uses_fps ? cloud.select(ops::farthest_points(cloud.xyz, pool)) : cloud,
                  input.points, random == nullptr ? fixed : *random);
}

}  // namespace

PointCloud resample(const PointCloud& cloud, int64_t count, Random& random) {
  if (cloud.size() == 0) throw Error("resample: the cloud has no points");
  if (cloud.size() == count) return cloud;
  return cloud.select(cloud.size() > count ? random.choose(count, cloud.size())
                                           : repeat_to(at::arange(cloud.size()), count));
}

void ShapeInput::declare(Settings& settings) {
  settings.read("points", points, 1, kMaxShapePoints,
                "The number of points that are sampled from each shape.");
  settings.read("farthest", farthest,
                "Whether points are chosen by farthest point sampling (FPS) and not at random.");
  settings.read("orientation", orientation,
                "How the shapes are oriented: aligned (axes are kept), upright (x and y are found "
                "by PCA), any (all axes are found by PCA) or auto (chosen from the data).");
  settings.read("stretch", stretch, 1, 10,
                "Anisotropic scaling in training: each axis is multiplied by a factor from 1 / "
                "stretch to stretch.");
  settings.read("scale", scale, 1, 10,
                "Uniform scaling in training: all axes are multiplied by one factor from 1 / scale "
                "to scale.");
  settings.read(
      "shift", shift, 0, 10,
      "Random translation in training: the largest shift along each axis, in radii of the shape.");
  settings.read("votes", votes, 1, 100,
                "Test-time augmentation (TTA, voting): the number of augmented views that a "
                "prediction is averaged over. 1 is one view without augmentation.");
  settings.read("grid", grid, 1, 1000,
                "For an encoder of scenes: the number of voxels in the radius of a shape.");
  settings.read("features", features,
                "For an encoder of scenes: the input features of a point, paper or local.");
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
  PointCloud shape = sample_points(cloud, *this, random);
  // PCA uses all the points, as a sample would give a round shape unstable axes.
  const Pose pose = Pose::of(orientation == "aligned" ? shape.xyz : cloud.xyz, orientation, random);
  const Tensor xyz = pose.normalise(others.defined() ? at::cat({shape.xyz, others}) : shape.xyz);
  if (random != nullptr) Stretch::sample(*this, *random).apply_to(xyz);

  shape.origin = {};
  shape.xyz = xyz.slice(0, 0, points);
  shape.fields["radius"] = at::scalar_tensor(pose.radius, at::kDouble).expand({points});
  if (in_voxels) {
    xyz.sub_(shape.xyz.amin(0)).mul_(grid);
    shape.fields["attributes"] = at::full({points, kAttributes}, NAN, at::kFloat);
    shape = SceneInput{.voxel = 1 / grid, .features = features, .has_ground = false}.add_features(
        shape);
  }
  return {shape, xyz.slice(0, points)};
}

}  // namespace pointveil::transforms
