#pragma once

#include <cstdint>
#include <optional>

#include "pointveil/core/hash.h"

// What is held out of training depends on each item alone: on a shape's or a frame's content, or on
// a block's position. So it is the same for every seed, and stays the same when labels are added.
// Where that would hold out nothing or too much, as it may with few items, a quota is drawn.

namespace pointveil::data {

/// If it is set, the quota is always drawn, with this seed. Runs of format 1 were trained so.
using HoldOutSeed = std::optional<int64_t>;

/// Whether the item with this hash of its content belongs to the fixed fifth.
inline bool is_in_fixed_fifth(uint64_t hash) { return scramble(hash) % 5 == 0; }

/// Whether a fixed fifth that has `held` of `all` items can serve as the hold-out.
inline bool is_usable_hold_out(size_t held, size_t all) {
  return held > 0 && 10 * held >= all && 3 * held <= all;
}

}  // namespace pointveil::data
