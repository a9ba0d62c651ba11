#include "pointveil/core/threads.h"

#include <ATen/Parallel.h>
#include <omp.h>

#include <atomic>
#include <fstream>
#include <sstream>

namespace pointveil {

int64_t default_threads() {
  static const int64_t at_start = [] {
    const int64_t cores = at::get_num_threads();
    if (std::getenv("OMP_NUM_THREADS") != nullptr) return cores;
    std::ostringstream groups;
    groups << std::ifstream("/proc/self/cgroup").rdbuf();
    return std::min(cores, cpu_limit(groups.str(), "/sys/fs/cgroup").value_or(cores));
  }();
  return at_start;
}

std::optional<int64_t> cpu_limit(std::string_view groups, const std::filesystem::path& root) {
  std::optional<int64_t> least;
  const auto look_in = [&](const std::filesystem::path& folder) {
    int64_t quota = 0;  // "max" and -1 mean none
    int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0)
      least = std::min(least.value_or(INT64_MAX), 1 + (quota - 1) / period);
  };
  // A line is "id:controllers:path". A limit may be set anywhere along the path, and a container
  // sees its own group as the root.
  std::istringstream lines{std::string(groups)};
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    std::filesystem::path folder = root / controllers;
    look_in(folder);
    for (const auto& name : std::filesystem::path(path).relative_path()) look_in(folder /= name);
  }
  return least;
}

void run_ops_serially() {
  // LibTorch and our copy of its headers each set a new thread's count on its first op.
  at::get_num_threads();
  at::internal::lazy_init_num_threads();
  omp_set_num_threads(1);
}

void for_each_with_progress(int64_t count, const std::string& stage, Monitor& monitor,
                            const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  std::atomic<int64_t> done = 0;
  at::parallel_for(0, std::min<int64_t>(count, at::get_num_threads()), 1,
                   [&](int64_t thread, auto) {
                     try {
                       for (int64_t i = next++; i < count; i = next++) {
                         // The first share of a parallel region runs on the calling thread.
                         if (thread == 0) monitor.show_or_stop({stage, done, count});
                         work(i);
                         ++done;
                       }
                     } catch (...) {
                       next = count;
                       throw;
                     }
                   });
  monitor.show({stage, count, count});
}

}  // namespace pointveil
