#pragma once

#include <functional>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"

namespace pointveil {

/// A run's metrics.jsonl: one JSON object for each step, in order.
class MetricsLog {
 public:
  /// Opens it to go on after `steps_done`. Later rows, which a killed process left, are dropped.
  MetricsLog(const Path& path, int64_t steps_done);

  void add(const Json& row) const { file_.write(to_text(row) + '\n'); }
  void sync() const { file_.sync(); }

  /// Visits the whole rows up to step `last`, and returns the bytes that they take.
  static size_t read(const Path& path, int64_t last, const std::function<void(const Json&)>& visit);

 private:
  File file_;
};

}  // namespace pointveil
