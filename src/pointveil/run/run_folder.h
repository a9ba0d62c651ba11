#pragma once

#include <memory>

#include "pointveil/config/run_config.h"
#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"

namespace pointveil {

/// The files of a run.
struct RunFolder {
  Path path;

  Path config_file() const { return path / "config.yaml"; }
  Path model_file() const { return path / "model.safetensors"; }
  Path best_model_file() const { return path / "best.safetensors"; }
  Path state_file() const { return path / "state.safetensors"; }
  Path metrics_file() const { return path / "metrics.jsonl"; }
  Path pictures_file() const { return path / "pictures.json"; }
  Path scores_file() const { return path / "scores.json"; }
  Path report_file() const { return path / "report.html"; }

  /// Returns this folder for 1, and otherwise its sibling whose name ends in "-2", "-3" and so on.
  RunFolder numbered(int64_t number) const {
    return {number == 1 ? path : Path(fmt::format("{}-{}", path.string(), number))};
  }

  /// It looks inside config.yaml, as other programs use that name too.
  bool holds_run() const;

  /// Throws if there is no run, or its config.yaml is damaged.
  RunConfig read_config() const;

  /// Refuses a path that is taken by anything but a run or an empty folder.
  void check_free_or_run() const;
};

/// A lock that lets one process at a time train in a run's folder.
class RunLock {
 public:
  /// Makes the folder if need be, and clears away the drafts of a killed process. On a file system
  /// without locks it goes on, with a note.
  RunLock(const RunFolder& folder, Monitor& monitor) : folder_(folder) { acquire(monitor); }

  /// Renames the folder to the first free "<name>.old-N", and locks a new one in its place.
  void move_run_aside(Monitor& monitor);

 private:
  void acquire(Monitor& monitor);

  RunFolder folder_;
  std::unique_ptr<File> lock_;
};

}  // namespace pointveil
