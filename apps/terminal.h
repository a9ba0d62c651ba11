#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "pointveil/core/monitor.h"

namespace pointveil::app {

/// Replaces control characters other than newlines with "?", so that text from a file cannot send
/// escape sequences to the terminal.
std::string printable(std::string_view text);

/// Writes notes and progress to stderr: a progress bar on a terminal, or periodic lines in a log.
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
  Progress first_;  ///< The current stage's first report. A resumed stage starts above 0.
  int64_t done_ = 0;
  Clock::time_point began_at_;
  Clock::time_point shown_at_;
};

}  // namespace pointveil::app
