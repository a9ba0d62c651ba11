// The `main` of all decoder programs: it sets limits, obtains the input and reports errors.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <new>
#include <optional>

#include "pointveil/io/bytes.h"
#include "pointveil/io/decoders/decoder.h"
#include "pointveil/io/decoders/messages.h"

namespace pointveil::io::decoders {
namespace {

constexpr int kSocket = STDIN_FILENO;

[[noreturn]] void report(std::string_view cause) {
  send_message(kSocket, cause, /*is_error=*/true, [] {});
  ::_exit(0);
}

/// Limits the address space to its current size plus `extra_bytes`. A lower inherited limit stays.
void limit_memory(size_t extra_bytes) {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  if (pages == 0 || ::getrlimit(RLIMIT_AS, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, pages * ::getpagesize() + extra_bytes);
  ::setrlimit(RLIMIT_AS, &limit);
}

/// Maps the input, or returns nothing unless `path` is still the same file that the job has mapped.
std::optional<std::string_view> map_input(const char* path, uint64_t inode, size_t size) {
  const int file = ::open(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (::fstat(file, &status) != 0 || status.st_ino != inode ||
      std::cmp_not_equal(status.st_size, size)) {
    return std::nullopt;
  }
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return std::string_view(static_cast<const char*>(start), size);
}

void run(const char* path, uint64_t inode, size_t size) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_DUMPABLE, 0);
  // Libraries catch std::bad_alloc, and would then report a failure of their own.
  std::set_new_handler(report_out_of_memory);
  const std::optional<std::string_view> mapped = map_input(path, inode, size);
  send(mapped ? kHasInput : kNeedsInput);
  const std::string sent = mapped ? std::string() : receive();
  limit_memory(kMaxUnpackedBytes * 3 / 2);
  try {
    decode(mapped.value_or(sent));
  } catch (const Error& cause) {
    report(cause.what());
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace

void send(std::string_view message) {
  if (!send_message(kSocket, message, /*is_error=*/false, [] {})) ::_exit(1);
}

std::string receive() {
  MessageHeader header;
  if (!receive_into(kSocket, std::span(&header, 1), [] {})) ::_exit(1);
  std::string message(header.size, '\0');
  if (!receive_into(kSocket, std::span(message), [] {})) ::_exit(1);
  return message;
}

void report_out_of_memory() {
  report(
      "unpacking it reached the memory limit, which is 3 GiB unless 'ulimit -v' or the machine "
      "allows less: allow more, or cut it into smaller files");
}

}  // namespace pointveil::io::decoders

int main(int argc, char** argv) {
  if (argc != 5 || std::string_view(argv[1]) != POINTVEIL_VERSION) {
    std::fputs("This is a part of pointveil " POINTVEIL_VERSION ", which starts it.\n", stderr);
    return 2;
  }
  pointveil::io::decoders::run(argv[2], std::stoull(argv[3]), std::stoull(argv[4]));
}
