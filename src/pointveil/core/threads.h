#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "pointveil/core/monitor.h"

namespace pointveil {

/// Returns OMP_NUM_THREADS if that is set, and otherwise the number of cores that this process may
/// run on, capped by its container's CPU quota.
int64_t default_threads();

/// Returns the CPU quota of a process's control groups (cgroups) in cores, rounded up, or nothing
/// if there is none. `groups` is the text of /proc/self/cgroup, and `root` is their mount point.
std::optional<int64_t> cpu_limit(std::string_view groups, const std::filesystem::path& root);

/// Returns `cpu_limit` for this process.
std::optional<int64_t> process_cpu_limit();

/// Calls `work(i)` for each i below `count`, in parallel, with the caller's context and grad mode.
/// Each item goes to the next free thread and runs its ops serially, so the number of threads
/// changes no result.
void parallel_for_each(int64_t count, const std::function<void(int64_t)>& work);

/// Like `parallel_for_each`, and reports progress to `monitor`. It is for items that each take a
/// while.
void for_each_with_progress(int64_t count, const std::string& stage, Monitor& monitor,
                            const std::function<void(int64_t)>& work);

}  // namespace pointveil
