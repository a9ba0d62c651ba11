#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "pointveil/core/monitor.h"

namespace pointveil::app {

/// `text` with the control characters that could steer a terminal replaced by "?".
std::string printable(std::string_view text);

/// Shows a job on stderr: as a bar on a terminal, and as a line now and then in a log.
/// It turns SIGINT, SIGTERM and SIGHUP into a request to stop; a second SIGINT ends the process.
class Terminal final : public Monitor {
 public:
  explicit Terminal(bool quiet);
  ~Terminal() override { end_line(); }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void note(const std::string& text) override;
  void show(const Progress& progress) override;
  bool stop_requested() const override;

 private:
  using Clock = std::chrono::steady_clock;

  void end_line();

  bool quiet_;
  bool interactive_;
  bool line_open_ = false;
  bool stage_shown_ = false;
  Progress first_;  ///< of the current stage: a resumed one does not begin at 0
  int64_t done_ = 0;
  Clock::time_point began_at_;
  Clock::time_point shown_at_;
};

}  // namespace pointveil::app
