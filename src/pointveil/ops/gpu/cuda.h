#pragma once

#include <cstdint>

// The entry points of the .cu files, which only a CUDA build has. A program is a functor that holds
// a kernel's arguments and body. Each launch is on the current device, and returns null or CUDA's
// error message.

namespace pointveil::ops::gpu {

/// Calls `program(i)` for each i below `threads`.
template <typename Program>
const char* launch_threads(const Program& program, int64_t threads, void* stream);

/// Calls `program(thread, threads, block_max)` on each thread of a single block (a team).
/// `block_max(value)` returns the maximum of `value` over the block.
template <typename Program>
const char* launch_team(const Program& program, void* stream);

}  // namespace pointveil::ops::gpu
