#pragma once

#include <cstdint>
#include <string>

#include "pointveil/core/error.h"

namespace pointveil {

struct Progress {
  std::string stage;
  int64_t done = 0;
  int64_t total = 0;
  std::string detail;
};

/// How a long job speaks to its caller, always on the caller's thread. The library itself never
/// prints or takes signals. This base class is silent and never stops a job.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual void note(const std::string& /*text*/) {}
  virtual void show(const Progress& /*progress*/) {}
  virtual bool stop_requested() const { return false; }
  /// A file that cannot be read, with its cause, in a job that was told to go on without such.
  virtual void skip(const std::string& failure) { note("Skipping " + failure); }

  /// `show`, for work that has nothing to save and so may end at once.
  void show_or_stop(const Progress& progress) {
    if (stop_requested()) throw Interrupted("stopped while {}", progress.stage);
    show(progress);
  }
};

}  // namespace pointveil
