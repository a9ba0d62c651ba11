#pragma once

#include <string>

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"
#include "pointveil/core/settings.h"
#include "pointveil/transforms/channels.h"

namespace pointveil::transforms {

/// A multiple of every encoder's total stride, and of the cells that heights are measured in.
inline constexpr double kLatticePeriod = 256;

/// Preprocessing and augmentation for models of scenes. It takes a part of a scan, in metres and
/// with the field "attributes". It gives non-negative coordinates in voxels, with the fields
/// "features" (float32 [N, feature_count]) and "is_noise" (bool [N], for low noise).
///
/// The help texts in `declare` describe the settings. The defaults are the paper's.
struct SceneInput {
  double voxel = 0.02;
  std::string features = "paper";
  bool colour = true;
  bool intensity = true;
  bool returns = true;
  std::string normals = "none";
  std::string fields = "none";
  bool terrain_planes = false;
  std::vector<double> field_means, field_deviations;
  int64_t margin = 128;
  bool airborne = false;

  int64_t points = 200'000;
  int64_t window = 512;
  bool thin = false;
  double balance = 0;
  double jitter = 0.1;
  double elastic = 1;
  double colour_shift = 0.1;
  double field_dropout = 0;
  double slope = 0;
  double low_noise = 0;
  double min_density = 1;
  double room_size = 0;
  bool has_ground = true;  ///< It is false for a shape, in which no point is low noise.

  void declare(Settings& settings);

  /// Returns the names in the comma-separated `fields`.
  std::vector<std::string> field_names() const;

  /// Returns the declared list of the model's channels: the standard ones, and then the extra ones
  /// that `normals`, `fields` and `terrain_planes` ask for.
  std::vector<Channel> channels() const;

  /// The width of "features": those that `features` names, and then those of the extra channels.
  int64_t feature_count() const;

  /// Returns, for each feature, its column in the input of a `pretrained` model that has the same
  /// `features`. It is -1 for a channel that the model did not see.
  std::vector<int64_t> columns_in(const SceneInput& pretrained) const;

  /// Returns a copy of `attributes` with NaN in the disabled channels. With `random`, it also drops
  /// channels and shifts colour and intensity.
  Tensor visible_attributes(const Tensor& attributes, Random* random) const;

  /// Appends the extra channels' features to `base` [N, F]. `xyz` has one unit along all axes.
  Tensor with_extra_features(const Tensor& base, const Tensor& xyz, const Tensor& attributes,
                             const Tensor& is_noise = {}) const;

  /// Randomly subsamples a crop and adds low noise to it. The crop is in metres and has the field
  /// "label". This comes before `augmented`, as all views of a crop must have the same points.
  PointCloud degraded(PointCloud crop, Random& random) const;

  /// Voxel downsampling of a crop in metres, if `thin` asks for it. `augmented` begins with this.
  PointCloud thinned(const PointCloud& crop) const;
  /// These options without `thin`, for a crop that is already `thinned`.
  SceneInput with_all_points() const;

  /// Augments the coordinates and attributes, and converts metres to voxels. Which points remain,
  /// and their order, does not depend on `random`.
  PointCloud augmented(PointCloud crop, Random& random) const;
  /// Adds the features to an augmented crop, or to a part of one. They depend on no other point.
  PointCloud add_features(PointCloud augmented) const;
  PointCloud for_training(PointCloud crop, Random& random) const {
    return add_features(augmented(std::move(crop), random));
  }

  /// The voxel lattice is fixed to the origin of the cloud's coordinates, so that tiles share it.
  /// Each `view` above 0 is a fixed flip and rotation about z, for test-time augmentation (TTA).
  PointCloud for_inference(PointCloud tile, int64_t view = 0) const;

  /// Reads the settings that `FrameInput` shares.
  void declare_common(Settings& settings);
};

}  // namespace pointveil::transforms
