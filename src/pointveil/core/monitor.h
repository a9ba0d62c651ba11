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

/// The callbacks through which a long job reports progress and is cancelled. They are always called
/// on the caller's thread. The library itself never prints or handles signals. This base class is
/// silent and never stops a job.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual void note(const std::string& /*text*/) {}
  virtual void show(const Progress& /*progress*/) {}
  virtual bool stop_requested() const { return false; }
  /// Reports an unreadable file, with the cause, in a job that was told to skip such files.
  virtual void skip(const std::string& failure) { note("Skipping " + failure); }

  /// Calls `show`, or throws `Interrupted` if a stop was requested. It is for work that has nothing
  /// to save first.
  void show_or_stop(const Progress& progress) {
    if (stop_requested()) throw Interrupted("stopped while {}", progress.stage);
    show(progress);
  }
};

}  // namespace pointveil
