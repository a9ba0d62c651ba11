#pragma once

#include <set>

#include "pointveil/data/detection/frame.h"
#include "pointveil/data/hold_out.h"

// The hold-out for detection data without splits: about a fifth of the frames. With
// fewer than five frames, or two with objects, it is a strip of each with a fifth of its objects.

namespace pointveil::data {

/// Removes the hold-out from `frames`, and returns hashes that identify it to `held_out_part`.
std::set<uint64_t> hold_out(std::vector<Frame>& frames, HoldOutSeed seed);

/// Returns the frame's held-out area: everywhere, its strip, or nothing.
std::optional<Area> held_out_part(const Frame& frame, const std::set<uint64_t>& hashes);

}  // namespace pointveil::data
