#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "pointveil/core/monitor.h"

namespace pointveil {

/// OMP_NUM_THREADS where that is set. Otherwise the cores that this process may run on, within its
/// container's limit.
int64_t default_threads();

/// The cores' worth of time that a process's control groups allow, rounded up, if they limit it.
/// `groups` is the text of /proc/self/cgroup, and `root` the folder where they are mounted.
std::optional<int64_t> cpu_limit(std::string_view groups, const std::filesystem::path& root);

/// The same for this process.
std::optional<int64_t> own_cpu_limit();

/// Calls `work(i)` for each i below `count`, in the caller's context and gradient mode, on
/// whichever thread is free. Its ops are serial, so the number of threads changes no result.
void share_out(int64_t count, const std::function<void(int64_t)>& work);

/// `share_out`, for items that are each long enough to be worth a progress bar.
void for_each_with_progress(int64_t count, const std::string& stage, Monitor& monitor,
                            const std::function<void(int64_t)>& work);

}  // namespace pointveil
