#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "pointveil/io/decoders/messages.h"

namespace pointveil::io {

/// Runs a decoder program of io/decoders/ on a file, and exchanges messages with it. A damaged file
/// then cannot crash the job, hang it or exhaust its memory, and the decoding library need not be
/// thread-safe. The program is started with posix_spawn, because a fork would inherit the locks
/// that other threads hold.
class ChildProcess {
 public:
  /// `format` is "laz", "e57" or "hdf5", and `input` is the whole file. The object must be
  /// destroyed on the thread that created it. Throws `JobError` if the program cannot be started.
  ChildProcess(std::string_view format, std::string_view input);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  void send(std::string_view message);

  /// Returns the decoder's next message. Throws an error with the cause if the decoder refused the
  /// file, crashed, reached a resource limit, or exceeded a time limit that grows with the input.
  std::string receive();

 private:
  void start(std::string_view input);
  void stop();
  /// Waits for the decoder to exit, and returns its status from waitpid(2).
  int wait();
  decoders::OnTimeout time_limit() const;
  /// Throws an error that says why the decoder has exited.
  [[noreturn]] void fail();

  double max_seconds_;
  std::string program_;
  int socket_ = -1;
  pid_t child_ = -1;
  bool has_started_ = false;
};

}  // namespace pointveil::io
