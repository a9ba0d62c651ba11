#include <c10/util/Exception.h>

#include <cstdio>
#include <filesystem>
#include <iostream>

#include "command_line.h"
#include "pointveil/core/error.h"
#include "pointveil/core/memory.h"
#include "terminal.h"

namespace pointveil::app {
namespace {

constexpr int kFailedJob = 1;
constexpr int kWrongCall = 2;
constexpr const char* kOutOfMemory =
    "out of memory: lower --tile-points or --batch, or train in parts with --set "
    "train.accumulate=4";

int fail(int status, std::string_view message) {
  std::cerr << "pointveil: " << printable(message) << '\n';
  return status;
}

void run(int argc, char** argv) {
  const std::optional<Invocation> invocation = parse_command_line(argc, argv);
  if (!invocation) return;
  keep_freed_memory();
  Terminal terminal;
  Json result = invocation->run(terminal);
  if (!terminal.skipped.empty()) {
    result["bad_files"] = terminal.skipped;
    result["warnings"].push_back(
        fmt::format("{} files could not be read, and were skipped.", terminal.skipped.size()));
  }
  std::cout << invocation->format(result) << std::flush;
  if (!std::cout && errno != EPIPE) throw Error("cannot write the result to standard output");
  const auto failures = result.value("failures", std::vector<std::string>());
  if (!failures.empty())
    throw Error("{} of the files failed:\n  {}", failures.size(), fmt::join(failures, "\n  "));
}

}  // namespace
}  // namespace pointveil::app

int main(int argc, char** argv) {
  using namespace pointveil::app;
  try {
    run(argc, argv);
    return 0;
  } catch (const pointveil::UsageError& error) {
    return fail(kWrongCall, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(kFailedJob, error.path1().string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    return fail(kFailedJob, kOutOfMemory);
  } catch (const c10::Error& error) {
    const std::string_view message = error.what_without_backtrace();
    return fail(kFailedJob, message.find("allocate") == message.npos ? message : kOutOfMemory);
  } catch (const std::exception& error) {
    return fail(kFailedJob, error.what());
  }
}
