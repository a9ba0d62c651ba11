#include "pointveil/core/threads.h"

#include <ATen/Parallel.h>
#include <omp.h>

#include <atomic>

namespace pointveil {

int64_t default_threads() {
  static const int64_t at_start = at::get_num_threads();
  return at_start;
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
