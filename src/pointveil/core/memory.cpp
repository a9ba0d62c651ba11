#include "pointveil/core/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace pointveil {

void keep_freed_memory() {
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);

  // Grow the heap once and ask for huge pages in it, which saves a tenth of a small model's step.
  // Untouched address space costs nothing, and if the request fails only that gain is lost.
  constexpr size_t kHeap = size_t{2} << 30;
  void* const block = ::aligned_alloc(::getpagesize(), kHeap);
  if (block != nullptr) ::madvise(block, kHeap, MADV_HUGEPAGE);
  ::free(block);
}

}  // namespace pointveil
