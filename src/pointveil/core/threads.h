#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "pointveil/core/monitor.h"

namespace pointveil {

/// The cores that this process may run on, or OMP_NUM_THREADS where that is set.
int64_t default_threads();

/// Makes ops run serially on the calling thread, which would otherwise start a pool of its own
/// and fight the main one for the cores.
void run_ops_serially();

/// Calls `work(i)` for each i below `count`, on all threads, and shows the progress as `stage`.
/// For items of uneven cost, each long enough to be worth a progress bar.
void for_each_with_progress(int64_t count, const std::string& stage, Monitor& monitor,
                            const std::function<void(int64_t)>& work);

}  // namespace pointveil
