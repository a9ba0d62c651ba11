#pragma once

#include <string>

#include "pointveil/tasks/task.h"

namespace pointveil {

/// A self-supervised task. It makes its own targets, so its settings can make them trivial.
class PretextTask : public Task {
 public:
  using Task::Task;

  /// If this batch of one sample leaves nothing to learn, returns the cause and the setting to
  /// change, and otherwise "". It reads no weights.
  virtual std::string why_trivial(const Batch& batch) const = 0;
};

}  // namespace pointveil
