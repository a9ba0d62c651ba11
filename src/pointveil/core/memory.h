#pragma once

namespace pointveil {

/// Tunes malloc to keep the memory that tensors free, instead of returning it to the system and
/// page-faulting it in again on the next step. It affects the whole process, so a program calls it,
/// once, and the library never does.
void keep_freed_memory();

}  // namespace pointveil
