#pragma once

#include <variant>

#include "pointveil/core/error.h"
#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/shape.h"

namespace pointveil::transforms {

/// What a model takes as one sample. The values are the indices of `InputOptions::options`.
enum class DataKind : uint8_t {
  kObjects,  ///< one shape, normalised to a unit sphere
  kScenes,   ///< a crop or a tile of a scan
  kFrames,   ///< a scan or a window of one, with its boxes
};

/// The `input` section of a recipe. An accessor for another kind throws a `UsageError`.
struct InputOptions {
  std::variant<ShapeInput, SceneInput, FrameInput> options;

  DataKind kind() const { return static_cast<DataKind>(options.index()); }
  bool takes_scans() const { return kind() != DataKind::kObjects; }

  const ShapeInput& shapes() const {
    if (takes_scans()) throw UsageError("this model is for scenes, not shapes");
    return std::get<ShapeInput>(options);
  }
  const SceneInput& scenes() const {
    if (!takes_scans()) throw UsageError("this model is for shapes, not scenes");
    return kind() == DataKind::kFrames ? frames() : std::get<SceneInput>(options);
  }
  const FrameInput& frames() const {
    if (kind() != DataKind::kFrames) throw UsageError("this model is not for detection");
    return std::get<FrameInput>(options);
  }

  /// The number of input features of each point.
  int64_t feature_count() const {
    return std::visit([](const auto& input) { return input.feature_count(); }, options);
  }

  /// Applies the augmentation that all views of a training sample share. That is all of it for a
  /// shape. Tasks of scenes and frames go on to augment each view that they need.
  PointCloud augment(PointCloud cloud, Random& random) const {
    if (kind() == DataKind::kObjects) return shapes().for_training(cloud, random);
    return kind() == DataKind::kScenes ? scenes().degraded(std::move(cloud), random) : cloud;
  }
};

}  // namespace pointveil::transforms
