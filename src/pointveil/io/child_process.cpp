#include "pointveil/io/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <system_error>

#include "pointveil/core/error.h"
#include "pointveil/io/bytes.h"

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

struct Frame {
  uint64_t size;
  uint64_t is_error;
};

void send_frame(int pipe, std::string_view bytes, bool is_error) {
  const Frame frame{bytes.size(), is_error ? 1U : 0U};
  if (!transfer_all(pipe, std::as_bytes(std::span(&frame, 1)), ::write) ||
      !transfer_all(pipe, std::span(bytes), ::write)) {
    ::_exit(1);
  }
}

/// Leaves a limit that is lower as it is.
void lower_limit(int resource, rlim_t most) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  ::setrlimit(resource, &limit);
}

size_t address_space_in_use() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * ::getpagesize();
}

[[noreturn]] void run_child(int pipe, size_t input_size, size_t in_use,
                            const std::function<void(const ChildProcess::Send&)>& produce) {
  constexpr size_t kBytesInSecond = 100'000;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_DUMPABLE, 0);
  ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  lower_limit(RLIMIT_CPU, 20 + input_size / kBytesInSecond);
  if (in_use > 0) lower_limit(RLIMIT_AS, in_use + kMostUnpackedBytes * 3 / 2);
  try {
    produce([pipe](std::string_view bytes) { send_frame(pipe, bytes, /*is_error=*/false); });
  } catch (const Error& cause) {
    send_frame(pipe, cause.what(), /*is_error=*/true);
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace

ChildProcess::ChildProcess(size_t input_size, const std::function<void(const Send&)>& produce) {
  constexpr int kPipeSize = 1 << 20;
  const size_t in_use = address_space_in_use();
  std::array ends{-1, -1};
  child_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  const int cause = errno;
  if (child_ == 0) {
    ::close(ends[0]);
    run_child(ends[1], input_size, in_use, produce);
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

std::string ChildProcess::receive() const {
  Frame frame{};
  std::string bytes;
  bool arrived = transfer_all(pipe_, std::as_writable_bytes(std::span(&frame, 1)), ::read) &&
                 frame.size <= kMostUnpackedBytes;
  if (arrived) {
    bytes.resize(frame.size);
    arrived = transfer_all(pipe_, std::span(bytes), ::read);
  }
  if (!arrived) throw Error("its content is damaged, so that it cannot be unpacked");
  if (frame.is_error != 0) throw Error("{}", bytes);
  return bytes;
}

}  // namespace pointveil::io
