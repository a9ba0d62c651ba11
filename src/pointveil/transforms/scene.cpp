#include "pointveil/transforms/scene.h"

#include <cmath>
#include <numbers>

#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/degrade.h"
#include "pointveil/transforms/elastic.h"
#include "pointveil/transforms/low_noise.h"
#include "pointveil/transforms/scene_features.h"
#include "pointveil/transforms/terrain.h"

namespace pointveil::transforms {
namespace {

/// A multiple of every encoder's total stride, and of the cells that heights are measured in.
constexpr double kLatticePeriod = 256;

/// Files store whole centimetres or millimetres. This shift, in voxels, keeps them off the voxels'
/// faces, where rounding would decide their side.
constexpr double kLatticePhase = 0.37191;

// The shares of the crops that are bent to random terrain, and that are thinned.
constexpr double kBentShare = 0.7;
constexpr double kThinnedShare = 0.35;

constexpr double kTerrainWidth = 32;  // in voxels

/// For row vectors: x is flipped or not, and then the points turn about z.
Tensor turned(const Tensor& matrix, bool flip, double angle) {
  if (flip) matrix[0][0].neg_();
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  return matrix.mm(
      at::tensor({c, s, 0.0, -s, c, 0.0, 0.0, 0.0, 1.0}, matrix.options()).view({3, 3}));
}

/// The paper's features count from `corner`, [3] in voxels, raised above any low noise.
Tensor metres_from(Tensor corner, const Tensor& xyz, const Tensor& is_noise, double voxel) {
  const Tensor heights = xyz.select(1, 2);
  corner[2] += heights.masked_select(~is_noise).min() - heights.min();
  return xyz * voxel - corner * voxel;
}

PointCloud with_features(PointCloud cloud, const SceneInput& input, const Tensor& corner) {
  const Tensor& attributes = cloud.fields.at("attributes");
  const Tensor& is_noise = cloud.fields["is_noise"] =
      input.has_ground ? find_low_noise(cloud.xyz) : at::zeros({cloud.size()}, at::kBool);
  cloud.origin = {};
  cloud.fields["features"] =
      input.features == "paper"
          ? paper_features(metres_from(corner, cloud.xyz, is_noise, input.voxel), attributes)
          : local_features(cloud.xyz, attributes, is_noise);
  return cloud;
}

PointCloud one_point_of_each_voxel(const PointCloud& cloud, double voxel) {
  const auto voxels = ops::voxelise((cloud.xyz - cloud.xyz.amin(0)) / voxel);
  return cloud.select(
      at::zeros_like(voxels.keys).scatter_reduce(0, voxels.rows, at::arange(cloud.size()), "amax"));
}

}  // namespace

void SceneInput::declare_common(Settings& settings) {
  settings.read("voxel", voxel, 0, 1e6);
  settings.read("features", features);
  settings.read("colour", colour);
  settings.read("intensity", intensity);
  settings.read("returns", returns);
  settings.read("margin", margin, 0, 4096);
  settings.read("points", points, 1, 10'000'000);
  settings.read("window", window, 1, 2048);
  settings.read("colour_shift", colour_shift, 0, 1);
  settings.read("field_dropout", field_dropout, 0, 1);
}

void SceneInput::declare(Settings& settings) {
  declare_common(settings);
  settings.read("thin", thin);
  settings.read("balance", balance, 0, 1);
  settings.read("jitter", jitter, 0, 0.3);
  settings.read("elastic", elastic, 0, 10);
  settings.read("slope", slope, 0, 2);
  settings.read("low_noise", low_noise, 0, 1);
  settings.read("min_density", min_density, 0.001, 1);
  settings.require(features == "paper" || features == "local", "features", "be paper or local");
}

int64_t SceneInput::feature_count() const {
  if (features == "lidar") return kLidarFeatures;
  return features == "paper" ? kPaperFeatures : kLocalFeatures;
}

std::vector<int64_t> SceneInput::columns_of(std::string_view field) const {
  if (features == "lidar") return {};
  if (features == "paper")
    return field == "colour" ? std::vector<int64_t>{0, 1, 2} : std::vector<int64_t>{};
  if (field == "colour") return {0, 1, 2, 3};
  return field == "intensity" ? std::vector<int64_t>{4, 5} : std::vector<int64_t>{6, 7, 8};
}

Tensor SceneInput::visible_attributes(const Tensor& attributes, Random* random) const {
  Tensor result = attributes.clone();
  for (const auto& [first, end, used] : {std::tuple{kRed, kIntensity, colour},
                                         {kIntensity, kReturnNumber, intensity},
                                         {kReturnNumber, kAttributes, returns}}) {
    const bool dropped = random != nullptr && random->uniform() < field_dropout;
    if (dropped || !used) result.slice(1, first, end).fill_(NAN);
  }
  if (random != nullptr) {
    result.slice(1, kRed, kReturnNumber)
        .add_(colour_shift * at::randn({kReturnNumber}, random->generator()));
  }
  return result;
}

PointCloud SceneInput::described(PointCloud augmented) const {
  return with_features(std::move(augmented), *this, at::zeros({3}));
}

PointCloud SceneInput::degraded(PointCloud crop, Random& random) const {
  if (min_density < 1 && random.uniform() < kThinnedShare)
    crop = thin_randomly(crop, std::pow(min_density, random.uniform()), random);
  if (low_noise > 0 && random.uniform() < low_noise) crop = add_low_noise(crop, voxel, random);
  return crop;
}

PointCloud SceneInput::augmented(PointCloud crop, Random& random) const {
  if (thin) crop = one_point_of_each_voxel(crop, voxel);

  const Tensor matrix = at::eye(3) + jitter * at::randn({3, 3}, random.generator());
  const bool flip = random.below(2) == 0;
  Tensor xyz = (crop.xyz - crop.xyz.mean(0))
                   .mm(turned(matrix, flip, random.uniform(0, 2 * std::numbers::pi)) / voxel);
  if (elastic > 0) {
    xyz = distort_elastically(xyz, 6, 40 * elastic, random);
    xyz = distort_elastically(xyz, 20, 160 * elastic, random);
  }
  if (slope > 0 && random.uniform() < kBentShare)
    xyz.select(1, 2) += RandomTerrain(slope, kTerrainWidth, random).heights_at(xyz);
  // At inference a tile's lowest point may lie anywhere on the lattice.
  const Tensor phase =
      at::rand({3}, random.generator()) * (features == "paper" ? 0 : kLatticePeriod);
  crop.xyz = xyz - xyz.amin(0) + phase;

  crop.fields["attributes"] = visible_attributes(crop.fields.at("attributes"), &random);
  return crop;
}

PointCloud SceneInput::for_inference(PointCloud tile, int64_t view) const {
  Tensor xyz = (tile.xyz.to(at::kDouble) + at::tensor(tile.origin, at::kDouble)) / voxel;
  if (view > 0) {
    const double angle = 2 * std::numbers::pi * std::numbers::phi * static_cast<double>(view);
    xyz = xyz.mm(turned(at::eye(3, at::kDouble), view % 2 == 1, angle));
  }
  xyz += kLatticePhase;
  tile.xyz = (xyz - (xyz.amin(0) / kLatticePeriod).floor() * kLatticePeriod).to(at::kFloat);
  tile.fields["attributes"] = visible_attributes(tile.fields.at("attributes"), nullptr);
  return with_features(tile, *this, tile.xyz.amin(0));
}

}  // namespace pointveil::transforms
