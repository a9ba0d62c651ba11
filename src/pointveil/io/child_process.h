#pragma once

#include <sys/types.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace pointveil::io {

/// Runs another project's decoder in a process of its own, and reads its output. A damaged file
/// then cannot crash the job, hang it or take its memory, and the decoder need not be thread-safe.
class ChildProcess {
 public:
  using Send = std::function<void(std::string_view)>;

  /// `produce` runs in a fork of this process, so it may allocate, but must use no other thread.
  /// Its time is limited in proportion to `input_size`, in bytes.
  ChildProcess(size_t input_size, const std::function<void(const Send&)>& produce);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// What one call of `Send` was given. An error if the child threw or crashed before that.
  std::string receive() const;

 private:
  int pipe_;
  pid_t child_;
};

}  // namespace pointveil::io
