#pragma once

#include <sys/types.h>

#include <functional>
#include <span>
#include <string_view>

namespace pointveil::io {

/// Runs a decoder that may crash on a damaged file in a process of its own, and reads its output.
class ChildProcess {
 public:
  using Send = std::function<void(std::string_view)>;

  /// `produce` runs in a fork of this process, so it may allocate, but must use no other thread.
  explicit ChildProcess(const std::function<void(const Send&)>& produce);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Fills `bytes` with the next that were sent. False if the child threw or crashed before that.
  bool receive(std::span<char> bytes) const;

 private:
  int pipe_;
  pid_t child_;
};

}  // namespace pointveil::io
