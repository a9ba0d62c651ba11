#pragma once

#include <functional>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"

namespace pointveil {

/// A run's metrics.jsonl: one JSON object for each step, in order.
class MetricsLog {
 public:
  /// Opens it for appending after `steps_done`, and drops the later rows of a killed process.
  MetricsLog(const Path& path, int64_t steps_done);

  void add(const Json& row) const { file_.write(to_text(row) + '\n'); }
  void sync() const { file_.sync(); }

  /// Visits the complete rows up to step `last`, and returns their size in bytes.
  static size_t read(const Path& path, int64_t last, const std::function<void(const Json&)>& visit);

 private:
  File file_;
};

}  // namespace pointveil
