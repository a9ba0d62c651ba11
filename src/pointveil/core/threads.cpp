#include "pointveil/core/threads.h"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>

#include <atomic>
#include <fstream>
#include <sstream>
#include <thread>

#include "pointveil/core/context.h"

namespace pointveil {

int64_t default_threads() {
  static const int64_t at_start = [] {
    const int64_t cores = at::get_num_threads();
    if (std::getenv("OMP_NUM_THREADS") != nullptr) return cores;
    return std::min(cores, process_cpu_limit().value_or(cores));
  }();
  return at_start;
}

std::optional<int64_t> cpu_limit(std::string_view groups, const std::filesystem::path& root) {
  std::optional<int64_t> limit;
  const auto read_quota = [&](const std::filesystem::path& folder) {
    int64_t quota = 0;  // "max" and -1 mean none
    int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0)
      limit = std::min(limit.value_or(INT64_MAX), 1 + (quota - 1) / period);
  };
  // A line is "id:controllers:path". A limit may be set anywhere along the path, and a container
  // sees its own group as the root.
  std::istringstream lines{std::string(groups)};
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    std::filesystem::path folder = root / controllers;
    read_quota(folder);
    for (const auto& name : std::filesystem::path(path).relative_path()) read_quota(folder /= name);
  }
  return limit;
}

std::optional<int64_t> process_cpu_limit() {
  std::ostringstream groups;
  groups << std::ifstream("/proc/self/cgroup").rdbuf();
  return cpu_limit(groups.str(), "/sys/fs/cgroup");
}

void parallel_for_each(int64_t count, const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  const bool with_gradients = at::GradMode::is_enabled();
  at::parallel_for(0, at::get_num_threads(), 1, [&, caller_context = context()](int64_t, int64_t) {
    const ContextScope scope(caller_context);
    const at::AutoGradMode mode(with_gradients);
    try {
      for (int64_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

void for_each_with_progress(int64_t count, const std::string& stage, Monitor& monitor,
                            const std::function<void(int64_t)>& work) {
  // Ranks start at different items, so that each finds in the cache what the others have read.
  const int64_t first = count * context().collective->rank() / context().collective->size();
  std::atomic<int64_t> done = 0;
  const auto run_item = [&, caller = std::this_thread::get_id()](int64_t i) {
    if (std::this_thread::get_id() == caller) monitor.show_or_stop({stage, done, count});
    work((first + i) % count);
    ++done;
  };
  count == 1 ? run_item(0)
             : parallel_for_each(count, run_item);  // a single item gets all threads for its ops
  monitor.show({stage, count, count});
}

}  // namespace pointveil
