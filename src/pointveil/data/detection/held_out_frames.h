#pragma once

#include <set>

#include "pointveil/data/detection/frame.h"

// What is kept from a detector's training where the data has no splits: a seeded fifth of the
// frames or, of fewer than five, a strip of each with a fifth of its objects.

namespace pointveil::data {

/// Takes that out of `frames`, and returns hashes by which `held_out_part` knows it again.
std::set<uint64_t> hold_out(std::vector<Frame>& frames, int64_t seed);

/// Everywhere, the frame's strip, or nothing.
std::optional<Area> held_out_part(const Frame& frame, const std::set<uint64_t>& hashes,
                                  int64_t seed);

}  // namespace pointveil::data
