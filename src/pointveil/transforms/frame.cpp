#include "pointveil/transforms/frame.h"

#include <numbers>

#include "pointveil/ops/boxes.h"
#include "pointveil/transforms/low_noise.h"
#include "pointveil/transforms/scene_features.h"

namespace pointveil::transforms {
namespace {

constexpr double kPi = std::numbers::pi;

/// In voxels: room beside the points for a map's outermost cells, and the period of the features.
constexpr double kBorder = 128;
constexpr double kFeaturePeriod = 32;

Tensor vector_of(const Vec3& values) { return at::tensor(values, at::kDouble).to(at::kFloat); }

Tensor within(const Tensor& xyz, const Tensor& low, const Tensor& high) {
  return (xyz >= low).logical_and_(xyz <= high).all(1);
}

PointCloud where(const PointCloud& scene, const Tensor& kept) {
  return scene.select(kept.nonzero().flatten());
}

/// It would stretch the extent that heads normalise by, and draw farthest-point samples.
PointCloud without_low_noise(const PointCloud& scene, double voxel) {
  return where(scene, ~find_low_noise((scene.xyz - scene.xyz.amin(0)) / voxel));
}

/// A part of at least half the extent along each axis, with `least` points and a box's centre.
PointCloud random_cuboid(const PointCloud& scene, int64_t least, Random& random) {
  const Tensor extent = scene.xyz.amax(0) - scene.xyz.amin(0);
  for (int tries = 0; tries < 100 && scene.size() > least; ++tries) {
    const Vec3 shares{random.uniform(0.5, 1), random.uniform(0.5, 1), random.uniform(0.5, 1)};
    Vec3 sorted = shares;
    std::ranges::sort(sorted);
    if (std::max(sorted[0] / sorted[1], sorted[1] / sorted[2]) < 0.8) continue;
    const Tensor centre = scene.xyz[random.below(scene.size())];
    const Tensor half = extent * vector_of(shares) / 2;
    const Tensor inside = within(scene.xyz, centre - half, centre + half);
    if (inside.sum().item<int64_t>() < least) continue;
    PointCloud part = where(scene, inside);
    keep_boxes(part, within(centres_of(part.boxes), part.xyz.amin(0), part.xyz.amax(0)));
    if (part.boxes.size(0) > 0 || scene.boxes.size(0) == 0) return part;
  }
  return scene;
}

double draw_angle(const FrameInput& input, Random& random) {
  constexpr double kMaxOffAxis = 5;
  const double slight = input.aligned ? std::min(input.turn, kMaxOffAxis) : input.turn;
  const auto quarters = static_cast<int64_t>((input.turn - slight) / 90 + 0.5);
  const auto whole = static_cast<double>(random.below(2 * quarters + 1) - quarters);
  return (90 * whole + random.uniform(-slight, slight)) * kPi / 180;
}

/// Flips, turns and scales the points and the boxes together.
void move(PointCloud& scene, const FrameInput& input, Random& random) {
  const auto sign = [&](char axis) {
    return input.flip.find(axis) != std::string::npos && random.below(2) == 0 ? -1. : 1.;
  };
  const double x = sign('x');
  const double y = sign('y');
  const double angle = draw_angle(input, random);
  const double scale = random.uniform(1 - input.scale, 1 + input.scale);
  const Tensor matrix =
      scale * at::stack({vector_of(turned_about_z({x, 0, 0}, angle)),
                         vector_of(turned_about_z({0, y, 0}, angle)), vector_of({0, 0, 1})});
  scene.xyz = scene.xyz.mm(matrix);
  const Tensor yaws = yaws_of(scene.boxes);
  scene.boxes = boxes_of(centres_of(scene.boxes).mm(matrix), sizes_of(scene.boxes) * scale,
                         at::atan2(y * yaws.sin(), x * yaws.cos()) + angle);
  if (input.aligned) scene.boxes = ops::aligned_hulls(scene.boxes);
}

PointCloud cut_to(PointCloud scene, const Tensor& low, const Tensor& high) {
  keep_boxes(scene, within(centres_of(scene.boxes), low, high));
  // Short of the far faces, which belong to no cell.
  PointCloud part = where(scene, within(scene.xyz, low, high - (high - low) * 1e-6));
  if (part.size() > 0) return part;
  part = scene.select(at::zeros({1}, at::kLong));
  part.xyz = low.unsqueeze(0);
  return part;
}

/// The middle of the plan, at the height that a hundredth of the points lie below.
Tensor middle_of_floor(const Tensor& xyz) {
  Tensor middle = (xyz.amin(0) + xyz.amax(0)) / 2;
  middle[2] = std::get<0>(xyz.select(1, 2).kthvalue(1 + xyz.size(0) / 100));
  return middle;
}

Tensor features_of(const Framed& framed, const FrameInput& input, Random* random) {
  const PointCloud& cloud = framed.cloud;
  const Tensor attributes = input.visible_attributes(cloud.fields.at("attributes"), random);
  if (input.features == "local") return local_features(cloud.xyz, attributes);
  const Tensor metres = framed.positions * input.unit();
  if (input.features == "paper") return paper_features(metres - metres.amin(0), attributes);
  const auto echo = cloud.fields.at("echo").nan_to_num(0, 0, 0).split(1, 1);
  return at::cat({metres, echo[0].tanh() * (input.intensity ? 1 : 0), echo[1]}, 1);
}

/// `random` augments the fields and the lattice.
Framed frame(PointCloud scene, const FrameInput& input, Random* random) {
  Random fixed("inference");
  Random& draws = random == nullptr ? fixed : *random;
  const Tensor corners = at::tensor(input.range, at::kDouble).to(at::kFloat);
  const bool has_range = !input.range.empty();
  scene = has_range ? cut_to(std::move(scene), corners.slice(0, 0, 3), corners.slice(0, 3))
                    : without_low_noise(scene, input.voxel);
  scene = scene.select(draws.choose(std::min(input.points, scene.size()), scene.size()));

  const Tensor origin = has_range ? at::zeros({3}) : middle_of_floor(scene.xyz);
  Framed framed{.cloud = scene,
                .positions = (scene.xyz - origin) / input.unit(),
                .scale = vector_of({input.span, input.span, input.span / input.voxel_height})};
  for (int64_t axis = 0; axis < 3; ++axis)
    framed.origin[axis] = scene.origin[axis] + origin[axis].item<double>();
  const Tensor lowest =
      has_range ? corners.slice(0, 0, 3) / input.unit() : framed.positions.amin(0);
  framed.zero = -lowest * framed.scale;
  if (!has_range) framed.zero += kBorder + kFeaturePeriod * at::rand({3}, draws.generator());

  PointCloud& cloud = framed.cloud;
  cloud.origin = {};
  cloud.xyz = framed.in_voxels(framed.positions).clamp_min(0);
  cloud.boxes = boxes_of((centres_of(scene.boxes) - origin) / input.unit(),
                         sizes_of(scene.boxes) / input.unit(), yaws_of(scene.boxes));
  cloud.fields["features"] = features_of(framed, input, random);
  return framed;
}

/// Crops for pre-training, and scans to predict on, come without boxes.
PointCloud with_boxes(PointCloud scene) {
  if (scene.boxes.defined()) return scene;
  scene.boxes = at::empty({0, 7});
  scene.box_classes = at::empty({0}, at::kLong);
  return scene;
}

}  // namespace

void FrameInput::declare(Settings& settings) {
  colour_shift = 0;
  declare_common(settings);
  settings.read("span", span, 1, 1000);
  settings.read("voxel_height", voxel_height, 0.1, 10);
  settings.read("range", range, -1e4, 1e4);
  settings.read("flip", flip);
  settings.read("turn", turn, 0, 180);
  settings.read("scale", scale, 0, 0.9);
  settings.read("aligned", aligned);
  settings.read("cuboid", cuboid, 0, 10'000'000);
  settings.read("paste", paste, 0, 500);
  settings.require(features == "paper" || features == "local" || features == "lidar", "features",
                   "be paper, local or lidar");
  settings.require(flip == "x" || flip == "y" || flip == "xy" || flip == "none", "flip",
                   "be x, y, xy or none");
  settings.require(range.empty() || (range.size() == 6 && range[0] < range[3] &&
                                     range[1] < range[4] && range[2] < range[5]),
                   "range", "be the lowest x, y and z and then the highest, or []");
  settings.require(3 * margin <= window, "margin", "be at most a third of input.window");
}

Framed FrameInput::augment(PointCloud scene, Random& random) const {
  scene = with_boxes(std::move(scene));
  if (cuboid > 0) scene = random_cuboid(scene, cuboid, random);
  move(scene, *this, random);
  return frame(std::move(scene), *this, &random);
}

Framed FrameInput::present(PointCloud scene) const {
  return frame(with_boxes(std::move(scene)), *this, nullptr);
}

void keep_boxes(PointCloud& scene, const Tensor& kept) {
  scene.boxes = scene.boxes.index({kept});
  scene.box_classes = scene.box_classes.index({kept});
  if (const auto owner = scene.fields.find("owner"); owner != scene.fields.end()) {
    const Tensor new_rows = at::constant_pad_nd(kept.cumsum(0) * kept, {1, 0}) - 1;
    owner->second = gather_rows(new_rows, owner->second + 1);
  }
}

}  // namespace pointveil::transforms
