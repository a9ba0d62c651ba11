#include "pointveil/io/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "pointveil/core/error.h"

namespace pointveil::io {
namespace {

/// Calls `transfer` until all of `bytes` have passed. False if it fails or ends before.
template <typename Byte, typename Transfer>
bool transfer_all(int pipe, std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(pipe, bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

[[noreturn]] void run_child(int pipe,
                            const std::function<void(const ChildProcess::Send&)>& produce) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_DUMPABLE, 0);
  try {
    produce([pipe](std::string_view bytes) {
      if (!transfer_all(pipe, std::span(bytes), ::write)) ::_exit(1);
    });
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Send&)>& produce) {
  constexpr int kPipeSize = 1 << 20;
  std::array ends{-1, -1};
  child_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  const int cause = errno;
  if (child_ == 0) {
    ::close(ends[0]);
    run_child(ends[1], produce);
  }
  ::close(ends[1]);
  pipe_ = ends[0];
  if (child_ < 0) {
    ::close(pipe_);
    throw Error("cannot start a process to unpack it: {}", std::generic_category().message(cause));
  }
  ::fcntl(pipe_, F_SETPIPE_SZ, kPipeSize);
}

ChildProcess::~ChildProcess() {
  ::close(pipe_);
  ::kill(child_, SIGKILL);
  ::waitpid(child_, nullptr, 0);
}

bool ChildProcess::receive(std::span<char> bytes) const {
  return transfer_all(pipe_, bytes, ::read);
}

}  // namespace pointveil::io
