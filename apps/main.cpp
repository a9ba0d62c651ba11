#include <chrono>
#include <iostream>
#include <thread>

#include "command_line.h"
#include "pointveil/core/error.h"
#include "pointveil/core/memory.h"
#include "pointveil/train/ranks.h"
#include "terminal.h"

namespace pointveil::app {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsageError = 2;

void run(const std::vector<std::string>& words, int64_t& rank) {
  const RanksScope ranks;
  rank = context().collective->rank();
  const Invocation invocation = parse_command_line(words);
  keep_freed_memory();
  Terminal terminal(/*quiet=*/rank > 0);
  const Json result = invocation.run(terminal);
  if (rank > 0) return;
  std::cout << invocation.format(result) << std::flush;
  if (!std::cout && errno != EPIPE) throw Error("cannot write the result to standard output");
  throw_if_files_failed(result);
}

}  // namespace
}  // namespace pointveil::app

int main(int argc, char** argv) {
  using namespace pointveil;
  int64_t rank = 0;
  try {
    app::run({argv + 1, argv + argc}, rank);
    return 0;
  } catch (const std::exception& failure) {
    // Most failures happen on every rank. The other ranks wait, so that rank 0 reports it once and
    // the launcher then ends them.
    if (rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
    std::cerr << fmt::format("pointveil{}: {}\n", rank > 0 ? fmt::format(", process {}", rank) : "",
                             app::printable(message_of(failure)));
    return dynamic_cast<const UsageError*>(&failure) != nullptr ? app::kExitUsageError
                                                                : app::kExitFailure;
  }
}
