#include "pointveil/io/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "pointveil/core/file_mapping.h"
#include "pointveil/core/libexec.h"
#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

constexpr const char* kTimeLimitVariable = "POINTVEIL_DECODER_SECONDS";
constexpr int kTimeoutsPerSecond = 4;

double seconds_allowed_for(size_t input_size) {
  constexpr double kMinSeconds = 30, kBytesPerSecond = 100'000;
  const char* setting = std::getenv(kTimeLimitVariable);
  if (setting == nullptr || *setting == '\0')
    return kMinSeconds + static_cast<double>(input_size) / kBytesPerSecond;
  const double seconds = number_in<double>(setting).value_or(0);
  if (seconds > 0) return seconds;
  throw JobError("{} must be a number of seconds above 0, but is '{}'", kTimeLimitVariable,
                 setting);
}

/// Starts `command` with `socket` as its standard input. Returns 0, or an errno value.
int spawn(std::vector<std::string> command, int socket, pid_t& child) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
#if __GLIBC_PREREQ(2, 34)  // An inherited descriptor would keep its file locked.
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif

  // A terminal or a scheduler sends these signals to all of a job's processes. The decoder blocks
  // them, so that the job decides when to stop.
  sigset_t blocked;
  ::sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    ::sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const int cause =
      ::posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return cause;
}

}  // namespace

ChildProcess::ChildProcess(std::string_view format, std::string_view input)
    : max_seconds_(seconds_allowed_for(input.size())),
      program_(find_in_libexec(fmt::format("decode-{}", format))) {
  try {
    start(input);
  } catch (...) {
    stop();
    throw;
  }
}

ChildProcess::~ChildProcess() { stop(); }

void ChildProcess::start(std::string_view input) {
  // The decoder maps a large file itself, rather than holding a copy.
  constexpr size_t kLargeInput = 1 << 20;
  FileMapping file = input.size() < kLargeInput ? FileMapping() : FileMapping::at(input.data());
  if (file.offset != 0) file = {};

  std::array ends{-1, -1};
  int cause = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  socket_ = ends[0];
  if (cause == 0) {
    cause = spawn({program_, POINTVEIL_VERSION, file.path, std::to_string(file.inode),
                   std::to_string(input.size())},
                  ends[1], child_);
    ::close(ends[1]);
  }
  if (cause != 0) {
    throw JobError("cannot start {}: {}{}", program_, std::generic_category().message(cause),
                   cause == EAGAIN || cause == EMFILE || cause == ENOMEM
                       ? ". Raise the limits that 'ulimit -a' shows, or lower --threads"
                       : "");
  }
  const timeval timeout{.tv_usec = 1'000'000 / kTimeoutsPerSecond};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket_, SOL_SOCKET, option, &timeout, sizeof timeout);

  const bool needs_input = receive() == decoders::kNeedsInput;
  has_started_ = true;
  if (needs_input) send(input);
}

void ChildProcess::stop() {
  if (socket_ >= 0) ::close(socket_);
  if (child_ <= 0) return;
  ::kill(child_, SIGKILL);
  wait();
}

int ChildProcess::wait() {
  int status = 0;
  while (::waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  child_ = -1;
  return status;
}

/// The limit counts the socket's timeouts instead of reading a clock. That leaves out the time
/// during which the job is suspended, or is busy with what it has received.
decoders::OnTimeout ChildProcess::time_limit() const {
  return [this, timeouts = 0.0]() mutable {
    if (++timeouts < max_seconds_ * kTimeoutsPerSecond) return;
    throw Error(
        "unpacking it reached the time limit of {:.0f} s. If the machine or its disk is that slow, "
        "set {} higher",
        max_seconds_, kTimeLimitVariable);
  };
}

void ChildProcess::send(std::string_view message) {
  // A failure is ignored: the next `receive` reports why the decoder has exited.
  decoders::send_message(socket_, message, /*is_error=*/false, time_limit());
}

std::string ChildProcess::receive() {
  const decoders::OnTimeout on_timeout = time_limit();
  decoders::MessageHeader header;
  if (!decoders::receive_into(socket_, std::span(&header, 1), on_timeout)) fail();
  check_unpacked_size(header.size);
  std::string message(header.size, '\0');
  if (!decoders::receive_into(socket_, std::span(message), on_timeout)) fail();
  if (header.is_error != 0) throw Error("{}", message);
  return message;
}

void ChildProcess::fail() {
  const int status = child_ > 0 ? wait() : 0;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGKILL || signal == SIGXCPU) {
    throw Error("the process that unpacked it was killed, {}: raise that limit",
                signal == SIGXCPU ? "at the limit on CPU time ('ulimit -t')"
                                  : "as happens at a limit on the job's memory or CPU time");
  }
  if (!has_started_) {
    throw JobError("{} does not start: run it to see why, or raise the limit of 'ulimit -v'",
                   program_);
  }
  throw Error("its content is damaged, so that it cannot be unpacked");
}

}  // namespace pointveil::io
