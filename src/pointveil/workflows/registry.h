#pragma once

#include <functional>
#include <memory>

#include "pointveil/core/json.h"
#include "pointveil/tasks/task.h"
#include "pointveil/train/options.h"
#include "pointveil/transforms/shape.h"

namespace pointveil {

/// A recipe, checked and typed.
struct Method {
  transforms::ShapeInput input;
  TrainOptions train;
  /// Builds the task around its encoder, with weights that are neither drawn nor loaded.
  std::function<std::shared_ptr<Task>()> build;

  /// Reads the sections input, encoder, task and train, and writes their defaults into `settings`.
  static Method parse(Json& settings);
};

}  // namespace pointveil
