#include "pointveil/data/scenes/held_out_blocks.h"

#include <bit>
#include <numeric>

#include "pointveil/core/hash.h"

namespace pointveil::data {

HeldOutBlocks HeldOutBlocks::choose(std::span<const Scan> scans, const LabelMap& label_map,
                                    double voxel, HoldOutSeed seed) {
  double widest = 0;
  for (const Scan& scan : scans) {
    const Area area = Area::of(scan.summary.bounds);
    widest = std::max({widest, area.side(0), area.side(1)});
  }
  HeldOutBlocks result{std::clamp(widest / 5, voxel, 128 * voxel)};
  // A power of two does not move when more scans change the voxel size a little.
  if (!seed) result.side = std::exp2(std::floor(std::log2(result.side)));

  using Counts = std::vector<int64_t>;
  std::map<uint64_t, Counts> counts;
  std::set<uint64_t> on_lattice;
  Counts totals(label_map.classes.size());
  for (const Scan& scan : scans) {
    scan.store->for_each([&](const io::ScanPoint& point) {
      const int64_t row = label_map.class_index_of(point.code);
      if (row < 0) return;
      const auto [block, is_new] = counts.try_emplace(result.block_of(point.xyz), totals.size());
      if (is_new && result.is_on_lattice(point.xyz)) on_lattice.insert(block->first);
      ++block->second[row];
      ++totals[row];
    });
  }

  std::map<uint64_t, uint64_t> shuffled;
  for (const auto& entry : counts)
    shuffled[hash_combine(entry.first, seed.value_or(0))] = entry.first;
  const auto sum = [](const Counts& values) { return std::reduce(values.begin(), values.end()); };
  const auto is_within_limit = [](int64_t lost, int64_t all) { return 3 * lost <= all; };
  Counts held(totals.size());
  const auto hold_if_within_limit = [&](uint64_t block) {
    Counts held_with_block = counts[block];
    std::ranges::transform(held_with_block, held, held_with_block.begin(), std::plus());
    if (!std::ranges::equal(held_with_block, totals, is_within_limit)) return;
    if (result.blocks.insert(block).second) held = held_with_block;
  };
  if (!seed) std::ranges::for_each(on_lattice, hold_if_within_limit);
  if (is_usable_hold_out(sum(held), sum(totals))) return result;
  for (const auto& [key, block] : shuffled) {
    if (5 * sum(held) < sum(totals)) hold_if_within_limit(block);
  }
  return result;
}

bool HeldOutBlocks::is_on_lattice(const Vec3& point) const {
  return std::fmod(std::floor(point[0] / side) + 2 * std::floor(point[1] / side), 5) == 0;
}

uint64_t HeldOutBlocks::block_of(const Vec3& point) const {
  const auto cell = [&](size_t axis) {
    return std::bit_cast<uint64_t>(std::floor(point[axis] / side) + 0.0);  // + 0.0 turns -0 into 0
  };
  return hash_combine(scramble(cell(0)), cell(1));
}

}  // namespace pointveil::data
