#include "terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>

namespace pointveil::app {
namespace {

std::atomic<bool> stopping = false;

void request_stop(int signal) {
  stopping = true;
  if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
}

std::string clock_time(double seconds) {
  const int64_t rounded = std::llround(seconds);
  if (rounded < 3600) return fmt::format("{}:{:02}", rounded / 60, rounded % 60);
  return fmt::format("{}:{:02}:{:02}", rounded / 3600, rounded / 60 % 60, rounded % 60);
}

std::string bar(const Progress& progress) {
  constexpr int64_t kWidth = 20;
  const int64_t filled = kWidth * progress.done / std::max<int64_t>(1, progress.total);
  return fmt::format("[{:<{}}] ", std::string(filled, '='), kWidth);
}

size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe(text);
  for (char& letter : safe) {
    if (letter != '\n' && std::iscntrl(static_cast<unsigned char>(letter)) != 0) letter = '?';
  }
  return safe;
}

Terminal::Terminal(bool quiet) : quiet_(quiet), interactive_(::isatty(STDERR_FILENO) != 0) {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  // A closed pipe or a file-size limit then fails one write, and does not end the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool Terminal::stop_requested() const { return stopping; }

void Terminal::note(const std::string& text) {
  if (quiet_) return;
  end_line();
  std::cerr << printable(text) + '\n';
}

void Terminal::show(const Progress& progress) {
  if (quiet_) return;
  using Seconds = std::chrono::duration<double>;
  const auto now = Clock::now();
  if (progress.stage != first_.stage || progress.done < done_) {
    end_line();
    first_ = progress;
    began_at_ = shown_at_ = now;
    stage_shown_ = false;
  }
  done_ = progress.done;

  // A log gets its first line early, for the time estimate. A shorter stage prints nothing.
  const bool finished = progress.done >= progress.total;
  const double interval = interactive_ ? 0.2 : stage_shown_ ? 15 : 1;
  if (Seconds(now - shown_at_).count() < interval && !(finished && stage_shown_)) return;
  if (progress.done == first_.done) return;
  shown_at_ = now;
  stage_shown_ = !finished;

  const double elapsed = Seconds(now - began_at_).count();
  const double remaining = elapsed * static_cast<double>(progress.total - progress.done) /
                           static_cast<double>(progress.done - first_.done);
  const std::string line = printable(fmt::format(
      "{} {}{}/{}  {}{}{}", progress.stage, interactive_ ? bar(progress) : "", progress.done,
      progress.total, finished ? "took " + clock_time(elapsed) : clock_time(remaining) + " left",
      progress.detail.empty() ? "" : "  ", progress.detail));
  if (!interactive_) {
    std::cerr << line + '\n';
    return;
  }
  std::cerr << '\r' + line.substr(0, terminal_width() - 1) + "\x1b[K";
  line_open_ = true;
  if (finished) end_line();
}

void Terminal::end_line() {
  if (std::exchange(line_open_, false)) std::cerr << '\n';
}

}  // namespace pointveil::app
