#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "pointveil/io/decoders/messages.h"

namespace pointveil::io {

/// Runs a program of io/decoders/ on a file, and exchanges messages with it. A damaged file then
/// cannot crash the job, hang it or take its memory, and the library need not be thread-safe. The
/// program is spawned, as a fork would inherit the locks that other threads hold.
class ChildProcess {
 public:
  /// `format` is "laz", "e57" or "hdf5", and `input` the whole file. The object must end on the
  /// thread that made it. A `JobError` if the program cannot be started.
  ChildProcess(std::string_view format, std::string_view input);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  void send(std::string_view message);

  /// The decoder's next message. An error that names the cause if it refused the file, crashed,
  /// met a resource limit, or kept this call waiting for longer than the input's size explains.
  std::string receive();

 private:
  void start(std::string_view input);
  void stop();
  /// Returns how the decoder ended, as waitpid(2) gives it.
  int wait();
  decoders::OnTimeout time_limit() const;
  /// Throws the reason why the decoder has gone.
  [[noreturn]] void fail();

  double most_seconds_;
  std::string program_;
  int socket_ = -1;
  pid_t child_ = -1;
  bool has_started_ = false;
};

}  // namespace pointveil::io
