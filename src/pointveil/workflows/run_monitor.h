#pragma once

#include <set>

#include "pointveil/core/monitor.h"

namespace pointveil {

/// The monitor of a job of many runs. It names the run in the progress, and repeats no note.
class RunMonitor final : public Monitor {
 public:
  explicit RunMonitor(Monitor& outer) : outer_(outer) {}

  void note(const std::string& text) override {
    if (said_.insert(text).second) outer_.note(text);
  }
  void show(const Progress& progress) override {
    outer_.show({fmt::format("{}: {}", run, progress.stage), progress.done, progress.total,
                 progress.detail});
  }
  void skip(const std::string& failure) override {
    if (said_.insert(failure).second) outer_.skip(failure);
  }
  bool stop_requested() const override { return outer_.stop_requested(); }

  std::string run;

 private:
  Monitor& outer_;
  std::set<std::string> said_;
};

}  // namespace pointveil
