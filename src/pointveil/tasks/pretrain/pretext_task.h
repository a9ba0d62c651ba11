#pragma once

#include <string>

#include "pointveil/tasks/task.h"

namespace pointveil {

/// A self-supervised task. It makes its own targets, so its settings can make them trivial.
class PretextTask : public Task {
 public:
  using Task::Task;

  /// If a batch of one sample leaves nothing to learn: the cause and the setting to change.
  /// Otherwise it is empty. It reads no weights.
  virtual std::string why_trivial(const Batch& batch) const = 0;
};

}  // namespace pointveil
