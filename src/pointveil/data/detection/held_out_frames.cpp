#include "pointveil/data/detection/held_out_frames.h"

#include "pointveil/core/hash.h"

namespace pointveil::data {
namespace {

constexpr size_t kOneIn = 5;

struct Cut {
  Area kept = Area::everywhere();
  Area held = Area::everywhere();
  uint64_t hash = 0;
};

/// Cuts across the axis along which the objects spread most, halfway between two of them.
std::optional<Cut> cut_of(const Frame& frame, bool at_start) {
  if (frame.objects().size() < 2) return std::nullopt;
  std::array<std::vector<double>, 2> centres;
  for (size_t axis = 0; axis < 2; ++axis) {
    for (const Object& object : frame.objects()) centres[axis].push_back(object.box.centre[axis]);
    std::ranges::sort(centres[axis]);
  }
  const size_t axis =
      centres[0].back() - centres[0].front() >= centres[1].back() - centres[1].front() ? 0 : 1;
  const size_t count = std::max<size_t>(1, centres[axis].size() / kOneIn);
  const size_t first_after = at_start ? count : centres[axis].size() - count;
  const double edge = std::midpoint(centres[axis][first_after - 1], centres[axis][first_after]);

  Cut cut;
  (at_start ? cut.held : cut.kept).high[axis] = (at_start ? cut.kept : cut.held).low[axis] = edge;
  cut.hash = hash_combine(frame.scan.summary.geometry_and_unit_hash,
                          hash_bytes(std::as_bytes(std::span(&cut.held, 1))));
  return cut;
}

/// Takes the hashes with the lowest keys: a fifth of the frames with objects, and of all frames.
std::set<uint64_t> draw_quota(const std::map<uint64_t, uint64_t>& with_objects,
                              const std::map<uint64_t, uint64_t>& without) {
  std::set<uint64_t> hashes;
  const size_t all = with_objects.size() + without.size();
  const size_t quota = std::max<size_t>(1, with_objects.size() / kOneIn);
  for (auto next = with_objects.begin(); hashes.size() < quota; ++next) hashes.insert(next->second);
  for (auto next = without.begin(); hashes.size() < all / kOneIn && next != without.end(); ++next)
    hashes.insert(next->second);
  return hashes;
}

}  // namespace

std::set<uint64_t> hold_out(std::vector<Frame>& frames, HoldOutSeed seed) {
  const auto key_of = [&](const Frame& frame) {
    return frame.scan.summary.sampling_key(seed.value_or(0));
  };
  std::set<uint64_t> hashes;
  const auto has_objects = [](const Frame& frame) { return !frame.objects().empty(); };
  if (frames.size() < kOneIn || std::ranges::count_if(frames, has_objects) < 2) {
    for (Frame& frame : frames) {
      const std::optional<Cut> cut = cut_of(frame, key_of(frame) % 2 == 0);
      if (!cut) continue;
      frame.part = cut->kept;
      hashes.insert(cut->hash);
    }
    return hashes;
  }
  // Frames with and without objects are sampled separately. Copies of a scan share their key.
  std::array<std::map<uint64_t, uint64_t>, 2> by_key;
  for (const Frame& frame : frames) {
    // The fixed fifth gets the lowest keys, so that a quota only adds to it or takes from it.
    const uint64_t hash = frame.scan.summary.geometry_hash;
    const uint64_t rank = is_in_fixed_fifth(hash) ? 0 : uint64_t{1} << 63U;
    by_key[frame.objects().empty() ? 1 : 0][seed ? key_of(frame) : rank + key_of(frame) / 2] = hash;
  }
  const auto with_objects = std::views::values(by_key[0]);
  if (!seed && is_usable_hold_out(std::ranges::count_if(with_objects, is_in_fixed_fifth),
                                  with_objects.size())) {
    for (const auto& group : by_key)
      std::ranges::copy_if(std::views::values(group), std::inserter(hashes, hashes.end()),
                           is_in_fixed_fifth);
  } else {
    hashes = draw_quota(by_key[0], by_key[1]);
  }
  std::erase_if(frames, [&](const Frame& frame) {
    return hashes.contains(frame.scan.summary.geometry_hash);
  });
  return hashes;
}

std::optional<Area> held_out_part(const Frame& frame, const std::set<uint64_t>& hashes) {
  if (hashes.contains(frame.scan.summary.geometry_hash)) return Area::everywhere();
  for (const bool at_start : {true, false}) {
    const std::optional<Cut> cut = cut_of(frame, at_start);
    if (cut && hashes.contains(cut->hash)) return cut->held;
  }
  return std::nullopt;
}

}  // namespace pointveil::data
