#pragma once

#include <string>

#include "pointveil/core/point_cloud.h"
#include "pointveil/core/random.h"
#include "pointveil/core/settings.h"

namespace pointveil::transforms {

/// The columns of a scene's field "attributes", float32 [N, kAttributes]. Colour and intensity run
/// from -1 to 1. What a point lacks is NaN.
enum Attribute : uint8_t { kRed, kGreen, kBlue, kIntensity, kReturnNumber, kReturns, kAttributes };

/// What a scan may have beside its geometry, as `SceneInput`'s settings name it.
inline constexpr auto kFields = std::to_array<const char*>({"colour", "intensity", "returns"});

/// How a piece of a scan, in metres, becomes a model's input: points in voxels, none negative, with
/// the fields "features" and "is_noise" (bool, of low noise). The defaults are the paper's.
struct SceneInput {
  double voxel = 0.02;             ///< in metres; 0 to follow the data's point spacing
  std::string features = "paper";  ///< colour and position, or "local": see `feature_count`
  bool colour = true;              ///< false where the training data has no such field
  bool intensity = true;
  bool returns = true;
  int64_t margin = 128;  ///< voxels of context around each tile at inference

  int64_t points = 200'000;  ///< in a training crop, at most ...
  int64_t window = 512;      ///< ... and its width in voxels
  bool thin = false;         ///< keep one point of each voxel of the crop
  double balance = 0;  ///< a class is favoured by its share of the points, to the power of -balance
  double jitter = 0.1;        ///< the deviation of the random matrix that is added to the identity
  double elastic = 1;         ///< the strength of elastic distortion
  double colour_shift = 0.1;  ///< the deviation of an offset to each colour channel and intensity
  double field_dropout = 0;   ///< the chance that a crop loses its colour, intensity or returns
  double slope = 0;           ///< the steepest rise over run of the terrain that a crop is bent to
  double low_noise = 0;       ///< the chance that a crop gains stray points below it
  double min_density = 1;     ///< the least share of its points that a randomly thinned crop keeps
  bool has_ground = true;     ///< false for a shape, no part of which is low noise

  void declare(Settings& settings);

  /// "paper": colour, and metres from the cloud's lowest corner. "local", which does not depend on
  /// where a tile begins: colour, intensity and returns, each with a flag that it is present; the
  /// place within the voxel; and heights above and below the points nearby. Detectors also know
  /// "lidar": metres from the sensor, tanh of the stored intensity, and elongation.
  int64_t feature_count() const;

  /// The columns of the features that one of `kFields` fills.
  std::vector<int64_t> columns_of(std::string_view field) const;

  /// `attributes` without those that the model may not see; with `random`, augmented too.
  Tensor visible_attributes(const Tensor& attributes, Random* random) const;

  /// A crop in metres, at times thinned or with low noise. It has the field "label".
  /// This comes before `augmented`, as all the views of a crop must have the same points.
  PointCloud degraded(PointCloud crop, Random& random) const;

  /// In voxels, and with the attributes that the model may see. Which points stay, and their order,
  /// does not depend on `random`.
  PointCloud augmented(PointCloud crop, Random& random) const;
  /// Adds the features to an augmented crop, or to a part of one. They tell of no other point.
  PointCloud described(PointCloud augmented) const;
  PointCloud for_training(PointCloud crop, Random& random) const {
    return described(augmented(std::move(crop), random));
  }

  /// The voxel lattice is fixed to the origin of the cloud's coordinates, so that tiles share it.
  /// Every `view` but 0 is a fixed flip and turn about the vertical.
  PointCloud for_inference(PointCloud tile, int64_t view = 0) const;

  /// Reads the settings from `voxel` to `window`, and those that augment fields.
  void declare_common(Settings& settings);
};

}  // namespace pointveil::transforms
