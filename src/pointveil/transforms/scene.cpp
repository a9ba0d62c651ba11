#include "pointveil/transforms/scene.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <sstream>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/degrade.h"
#include "pointveil/transforms/elastic.h"
#include "pointveil/transforms/low_noise.h"
#include "pointveil/transforms/normals.h"
#include "pointveil/transforms/scene_features.h"
#include "pointveil/transforms/terrain.h"

namespace pointveil::transforms {
namespace {

/// Files store whole centimetres or millimetres. This shift, in voxels, keeps them off the voxels'
/// faces, where rounding would decide their side.
constexpr double kLatticePhase = 0.37191;

// The probabilities that a crop is bent to random terrain, and that it is subsampled.
constexpr double kTerrainProbability = 0.7;
constexpr double kSubsampleProbability = 0.35;

constexpr double kTerrainWidth = 32;  // in voxels

/// Composes `matrix`, which acts on row vectors, with a flip of x and a rotation about z.
Tensor flipped_and_rotated(const Tensor& matrix, bool flip, double angle) {
  if (flip) matrix[0][0].neg_();
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  return matrix.mm(
      at::tensor({c, s, 0.0, -s, c, 0.0, 0.0, 0.0, 1.0}, matrix.options()).view({3, 3}));
}

/// Coordinates in metres relative to `corner` ([3], in voxels), which is raised above any low
/// noise.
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
  const Tensor base =
      input.features == "paper"
          ? paper_features(metres_from(corner, cloud.xyz, is_noise, input.voxel), attributes)
          : local_features(cloud.xyz, attributes, is_noise);
  cloud.fields["features"] = input.with_extra_features(base, cloud.xyz, attributes, is_noise);
  return cloud;
}

PointCloud voxel_downsample(const PointCloud& cloud, double voxel) {
  const auto voxels = ops::voxelise((cloud.xyz - cloud.xyz.amin(0)) / voxel);
  return cloud.select(
      at::zeros_like(voxels.keys).scatter_reduce(0, voxels.rows, at::arange(cloud.size()), "amax"));
}

int64_t base_feature_count(const std::string& features) {
  if (features == "lidar") return kLidarFeatures;
  return features == "paper" ? kPaperFeatures : kLocalFeatures;
}

/// The number of a channel's features that the input has. They begin at its `first_feature`.
int64_t features_in_use(const Channel& channel, const std::string& features) {
  if (channel.is_extra() || features == "local") return channel.feature_count;
  return features == "paper" && channel.first_attribute == kRed ? channel.width : 0;
}

void check_fields(const SceneInput& input, const Settings& settings) {
  std::set<std::string> distinct;
  for (const std::string& name : input.field_names()) {
    settings.require(!name.empty() && distinct.insert(lower_case(name)).second, "fields",
                     "be different names with commas between them, such as nir,deviation, or none");
  }
  settings.require(input.field_means.empty() || input.field_means.size() == distinct.size(),
                   "field_means", "have one value for each of input.fields, or be []");
  settings.require(input.field_deviations.size() == input.field_means.size(), "field_deviations",
                   "have as many values as input.field_means");
}

}  // namespace

void SceneInput::declare_common(Settings& settings) {
  constexpr double kMaxFloat = 3.5e38;
  settings.read("voxel", voxel, 0, 1e6,
                "The voxel size, in metres. 0 chooses it from the training data.");
  settings.read("features", features,
                "The input features of a point: paper (colour and position), local (colour, "
                "intensity, returns and heights relative to the points nearby) or, for detectors, "
                "lidar (position relative to the sensor, raw intensity and elongation).");
  settings.read("colour", colour,
                "Whether RGB colour is an input. It is switched off if no training scan has it.");
  settings.read("intensity", intensity,
                "Whether lidar intensity is an input. It is switched off if no training scan has "
                "it, and for the features paper.");
  settings.read("returns", returns,
                "Whether the return number and the number of returns are inputs. They need the "
                "features local, and are switched off if no training scan has them.");
  settings.read("normals", normals,
                "Surface normals as an input: none, read (from the columns nx, ny and nz) or "
                "estimated (by PCA of each point's 16 nearest neighbours).");
  settings.read("fields", fields,
                "More numeric fields of the files to use as inputs, with commas between them, such "
                "as nir,deviation; or none.");
  settings.read("field_means", field_means, -kMaxFloat, kMaxFloat,
                "The mean that is subtracted from each of input.fields, in the field's unit. With "
                "[], it is measured on the training scans.");
  settings.read("field_deviations", field_deviations, 1e-60, kMaxFloat,
                "The standard deviation that each of input.fields is divided by. With [], it is "
                "measured on the training scans.");
  settings.read("margin", margin, 0, 4096,
                "The context around each tile or window at inference (its overlap), in voxels.");
  settings.read("points", points, 1, 10'000'000,
                "The maximum number of points in a training crop, or in a detector's input.");
  settings.read("window", window, 1, 2048,
                "The maximum width of a training crop, or of a detector's window, in voxels.");
  settings.read("colour_shift", colour_shift, 0, 1,
                "Colour jitter: the standard deviation of an offset to a crop's red, green, blue "
                "and intensity, which each run from -1 to 1.");
  settings.read("field_dropout", field_dropout, 0, 1,
                "Channel dropout: the probability that a crop loses its colour, and likewise its "
                "intensity, returns, read normals and each of input.fields.");
  settings.require(normals == "none" || normals == "read" || normals == "estimated", "normals",
                   "be none, read or estimated");
  check_fields(*this, settings);
}

void SceneInput::declare(Settings& settings) {
  declare_common(settings);
  settings.read("terrain_planes", terrain_planes,
                "Whether a point's heights above local planes, which are fitted to the lowest "
                "points around it, are inputs. They help to find the ground on slopes.");
  settings.read(
      "airborne", airborne,
      "Whether the model is for airborne surveys of 2 to 70 points a square metre. It then "
      "refuses other kinds of scans, and keeps its voxel size when it is fine-tuned. It is "
      "switched off if the training scans are of another kind.");
  settings.read("thin", thin,
                "Voxel downsampling: whether a training crop keeps only one point of each voxel.");
  settings.read("balance", balance, 0, 1,
                "Class balancing: sampling and loss weight a class by its frequency to the power "
                "of -balance. 0 is none, and 1 is inverse frequency.");
  settings.read("jitter", jitter, 0, 0.3,
                "Affine augmentation: the standard deviation of the random matrix that is added to "
                "the identity.");
  settings.read("elastic", elastic, 0, 10, "The strength of elastic distortion. 0 is none.");
  settings.read("slope", slope, 0, 2,
                "Terrain augmentation: the steepest slope, as rise over run, of the random terrain "
                "that 70% of the crops are bent to. 0 is none.");
  settings.read("low_noise", low_noise, 0, 1,
                "The probability that a crop gains outliers below its surfaces (low noise).");
  settings.read("min_density", min_density, 0.001, 1,
                "Point dropout: 35% of the crops are randomly subsampled, and keep at least this "
                "fraction of their points. 1 is none.");
  settings.read("room_size", room_size, 0, 1e6,
                "Training scans that are all narrower than this, in metres, are taken for rooms. "
                "That switches off `slope`, `low_noise` and `min_density`, and lowers "
                "`train.least_steps` to 1,600.");
  settings.require(features == "paper" || features == "local", "features", "be paper or local");
}

std::vector<std::string> SceneInput::field_names() const {
  std::vector<std::string> names;
  if (fields == "none") return names;
  std::istringstream text(fields);
  for (std::string name; std::getline(text >> std::ws, name, ',');)
    names.push_back(name.substr(0, name.find_last_not_of(' ') + 1));
  return names;
}

std::vector<Channel> SceneInput::channels() const {
  std::vector<Channel> list = standard_channels();
  for (size_t i = 0; const bool enabled : {colour, intensity, returns}) list[i++].enabled = enabled;
  int64_t next_feature = base_feature_count(features);
  const auto append = [&](Channel channel) {
    channel.first_attribute = list.back().first_attribute + list.back().stored_width();
    channel.first_feature = std::exchange(next_feature, next_feature + channel.feature_count);
    list.push_back(std::move(channel));
  };
  if (normals != "none") append(normals_channel(/*estimated=*/normals == "estimated"));
  for (size_t i = 0; const std::string& name : field_names()) {
    append(field_means.empty() ? field_channel(name, 0, 1)
                               : field_channel(name, field_means.at(i), field_deviations.at(i)));
    ++i;
  }
  if (terrain_planes) append(terrain_planes_channel());
  return list;
}

int64_t SceneInput::feature_count() const {
  int64_t count = base_feature_count(features);
  for (const Channel& channel : channels()) count += channel.is_extra() ? channel.feature_count : 0;
  return count;
}

std::vector<int64_t> SceneInput::columns_in(const SceneInput& pretrained) const {
  std::vector<int64_t> sources(feature_count());
  std::iota(sources.begin(), sources.end(), 0);
  const std::vector<Channel> seen = pretrained.channels();
  for (const Channel& channel : channels()) {
    const auto match = std::ranges::find(seen, channel.name, &Channel::name);
    const bool is_new = channel.enabled && (match == seen.end() || !match->enabled);
    for (int64_t i = 0; i < features_in_use(channel, features); ++i)
      sources[channel.first_feature + i] = is_new ? -1 : match->first_feature + i;
  }
  return sources;
}

Tensor SceneInput::visible_attributes(const Tensor& attributes, Random* random) const {
  const std::vector<Channel> list = channels();
  const int64_t width = list.back().first_attribute + list.back().stored_width();
  if (attributes.size(1) != width) {
    throw Error(
        "the points have {} attributes, and the model takes {}: read the scan with "
        "ReadOptions::with_channels_of",
        attributes.size(1), width);
  }
  Tensor result = attributes.clone();
  for (const Channel& channel : list) {
    if (channel.compute) continue;
    const bool dropped = random != nullptr && random->uniform() < field_dropout;
    if (dropped || !channel.enabled)
      result.narrow(1, channel.first_attribute, channel.width).fill_(NAN);
  }
  if (random != nullptr) {
    result.slice(1, kRed, kReturnNumber)
        .add_(colour_shift * at::randn({kReturnNumber}, random->generator()));
  }
  return result;
}

Tensor SceneInput::with_extra_features(const Tensor& base, const Tensor& xyz,
                                       const Tensor& attributes, const Tensor& is_noise) const {
  const int64_t extra = feature_count() - base.size(1);
  if (extra == 0) return base;
  const Tensor all = at::constant_pad_nd(base, {0, extra});
  for (const Channel& channel : channels()) {
    if (channel.is_extra()) write_features(channel, xyz, attributes, all, is_noise);
  }
  return all;
}

PointCloud SceneInput::add_features(PointCloud augmented) const {
  return with_features(std::move(augmented), *this, at::zeros({3}));
}

PointCloud SceneInput::degraded(PointCloud crop, Random& random) const {
  if (min_density < 1 && random.uniform() < kSubsampleProbability)
    crop = random_subsample(crop, std::pow(min_density, random.uniform()), random);
  if (low_noise > 0 && random.uniform() < low_noise) crop = add_low_noise(crop, voxel, random);
  return crop;
}

PointCloud SceneInput::thinned(const PointCloud& crop) const {
  return thin ? voxel_downsample(crop, voxel) : crop;
}

SceneInput SceneInput::with_all_points() const {
  SceneInput options = *this;
  options.thin = false;
  return options;
}

PointCloud SceneInput::augmented(PointCloud crop, Random& random) const {
  crop = thinned(crop);

  const Tensor matrix = at::eye(3) + jitter * at::randn({3, 3}, random.generator());
  const bool flip = random.below(2) == 0;
  const Tensor linear =
      flipped_and_rotated(matrix, flip, random.uniform(0, 2 * std::numbers::pi)) / voxel;
  Tensor xyz = (crop.xyz - crop.xyz.mean(0)).mm(linear);
  // Normals need the Jacobian at each point. For finite differences, three copies of the points,
  // a small step along each axis, go through the same distortions.
  constexpr double kStep = 0.05;  // in voxels
  const std::vector<Channel> list = channels();
  const bool has_normals = std::ranges::any_of(list, &Channel::is_normal);
  if (has_normals) xyz = at::cat({xyz, (xyz + kStep * voxel * linear.unsqueeze(1)).flatten(0, 1)});
  if (elastic > 0) {
    xyz = distort_elastically(xyz, 6, 40 * elastic, random);
    xyz = distort_elastically(xyz, 20, 160 * elastic, random);
  }
  if (slope > 0 && random.uniform() < kTerrainProbability)
    xyz.select(1, 2) += RandomTerrain(slope, kTerrainWidth, random).heights_at(xyz);
  if (has_normals) {
    const Tensor copies = xyz.reshape({4, -1, 3});
    xyz = copies[0];
    transform_normals(crop, list, copies.slice(0, 1) - xyz);
  }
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
    const Tensor linear = flipped_and_rotated(at::eye(3, at::kDouble), view % 2 == 1, angle);
    xyz = xyz.mm(linear);
    transform_normals(tile, channels(), linear);
  }
  xyz += kLatticePhase;
  tile.xyz = (xyz - (xyz.amin(0) / kLatticePeriod).floor() * kLatticePeriod).to(at::kFloat);
  tile.fields["attributes"] = visible_attributes(tile.fields.at("attributes"), nullptr);
  return with_features(tile, *this, tile.xyz.amin(0));
}

}  // namespace pointveil::transforms
