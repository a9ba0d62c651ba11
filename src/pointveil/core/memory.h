#pragma once

namespace pointveil {

/// Makes the process reuse the memory that tensors free, where it would hand it back to the
/// system and fault it in again on the next step. It affects the whole process, so it is for a
/// program to call, once.
void keep_freed_memory();

}  // namespace pointveil
