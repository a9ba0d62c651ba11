#pragma once

#include <string>
#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/scene.h"

namespace pointveil {

/// The targets' loss weights and sizes. The defaults are those of the Masked Shape Prediction
/// paper.
struct TargetOptions {
  double shape_context = 1;
  double deep_feature = 1;
  double colour = 1;
  double point_set = 0;
  double echo = 0;
  ops::ShapeContextBins bins;
  int64_t set_size = 200;

  void declare(Settings& settings);
};

/// One quantity that is predicted at each masked point.
struct Target {
  std::string name;
  double weight;
  int64_t width;  ///< the number of predicted channels

  /// Adds to `sample` the target values at the points `rows` of the `whole`, unmasked scene, which
  /// has the field "attributes".
  std::function<void(Sample& sample, const PointCloud& whole, const Tensor& rows)> prepare;

  /// Returns each point's loss, [H], and a mask of the points that count, which is undefined if all
  /// do.
  std::function<std::pair<Tensor, Tensor>(const Tensor& predicted, const Batch& batch)> loss;

  /// Draws the prediction at the points `xyz`. It is unset for a target that cannot be drawn.
  std::function<Picture::Layer(const Tensor& predicted, const Tensor& xyz)> draw;

  /// Returns whether no point of the batch has a neighbour. Only targets that describe neighbours
  /// set it.
  std::function<bool(const Batch& batch)> is_empty;
};

/// The targets that are computed from the scene alone, without the teacher. Those with a weight of
/// 0 are left out, as are those whose attributes `input` lacks.
std::vector<Target> fixed_targets(const TargetOptions& options,
                                  const transforms::SceneInput& input);

}  // namespace pointveil
