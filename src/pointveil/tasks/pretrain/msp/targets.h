#pragma once

#include <string>
#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

/// Each target's weight, where 0 leaves it out, and their sizes. The defaults are the paper's.
struct TargetOptions {
  double shape_context = 1;
  double deep_feature = 1;
  double colour = 1;
  double point_set = 0;
  double echo = 0;  ///< not in the paper: a laser's intensity and returns, as it has no colour

  ops::ContextBins bins;
  int64_t set_size = 200;  ///< points that are predicted for a point set

  void declare(Settings& settings);
};

/// Something to predict at each hidden point.
struct Target {
  std::string name;
  double weight;
  int64_t width;  ///< of the prediction

  /// Adds the truth at the points `rows` of the `whole` scene, which has the field "attributes".
  std::function<void(Sample& sample, const PointCloud& whole, const Tensor& rows)> prepare;

  /// Each point's loss, [H], and whether it counts, or nothing if all do.
  std::function<std::pair<Tensor, Tensor>(const Tensor& predicted, const Batch& batch)> compare;

  /// Shows what was predicted at the points `xyz`, if it can be shown.
  std::function<Picture::Layer(const Tensor& predicted, const Tensor& xyz)> show;

  /// For a target that describes a point's neighbours: whether no point of the batch has any.
  std::function<bool(const Batch& batch)> is_empty;
};

/// Those with a weight that the scene alone decides, and that `input` has the fields for.
std::vector<Target> fixed_targets(const TargetOptions& options,
                                  const transforms::SceneInput& input);

}  // namespace pointveil
