#pragma once

#include <cstdint>

// The entry points of the .cu files, which only a CUDA build has. Each launch is on the current
// device, and returns null or what went wrong.

namespace pointveil::ops::gpu {

/// Calls `program(i)` for each i below `threads`.
template <typename Program>
const char* launch_threads(const Program& program, int64_t threads, void* stream);

/// Calls `program(member, members, greatest)` on each thread of one block.
template <typename Program>
const char* launch_team(const Program& program, void* stream);

}  // namespace pointveil::ops::gpu
