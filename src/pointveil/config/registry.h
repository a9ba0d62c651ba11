#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "pointveil/core/json.h"
#include "pointveil/tasks/task.h"
#include "pointveil/train/options.h"
#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/shape.h"

namespace pointveil {

/// A recipe, checked and typed.
struct Method {
  std::variant<transforms::ShapeInput, transforms::SceneInput, transforms::FrameInput> input;
  TrainOptions train;
  /// Builds the task around its encoder, with weights that are neither drawn nor loaded.
  std::function<std::shared_ptr<Task>()> build;
  EncoderMaker build_encoder;
  bool needs_labels = false;

  bool takes_scenes() const { return !std::holds_alternative<transforms::ShapeInput>(input); }
  bool detects() const {
    return needs_labels && std::holds_alternative<transforms::FrameInput>(input);
  }
  // Each is a `UsageError` for a method of the other kind.
  const transforms::ShapeInput& shapes() const;
  const transforms::SceneInput& scenes() const;

  /// Reads the sections input, encoder, task and train, and writes their defaults into `settings`.
  static Method parse(Json& settings);
};

}  // namespace pointveil
