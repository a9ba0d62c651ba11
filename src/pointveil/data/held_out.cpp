#include "pointveil/data/held_out.h"

#include <numeric>

#include "pointveil/core/hash.h"

namespace pointveil::data {

HeldOutBlocks::HeldOutBlocks(const Scan& scan, const CodeBook& book, double voxel, int64_t seed)
    : corner_(scan.summary.bounds.min) {
  const Area area = Area::of(scan.summary.bounds);
  side_ = std::clamp(std::max(area.side(0), area.side(1)) / 4.99, voxel, 128 * voxel);

  using Counts = std::vector<int64_t>;
  std::map<Block, Counts> blocks;
  Counts totals(book.classes.size());
  for (const io::ScanPoint& point : scan.store->points()) {
    const int64_t row = book.row_of(point.code);
    if (row < 0) continue;
    ++blocks.try_emplace(block_of(point.xyz), totals.size()).first->second[row];
    ++totals[row];
  }

  std::map<uint64_t, Block> shuffled;
  const uint64_t key = hash_combine(scan.summary.geometry_hash, seed);
  for (const auto& entry : blocks) {
    shuffled[hash_combine(hash_combine(key, entry.first.first), entry.first.second)] = entry.first;
  }
  const auto sum = [](const Counts& counts) { return std::reduce(counts.begin(), counts.end()); };
  Counts held(totals.size());
  for (const auto& [draw, block] : shuffled) {
    if (5 * sum(held) >= sum(totals)) break;
    Counts with = blocks[block];
    std::ranges::transform(with, held, with.begin(), std::plus());
    if (!std::ranges::equal(with, totals,
                            [](int64_t lost, int64_t all) { return 3 * lost <= all; }))
      continue;
    held = with;
    blocks_.insert(block);
  }
}

HeldOutBlocks::Block HeldOutBlocks::block_of(const Vec3& point) const {
  const auto along = [&](size_t axis) {
    return static_cast<int64_t>(std::min((point[axis] - corner_[axis]) / side_, 1e18));
  };
  return {along(0), along(1)};
}

}  // namespace pointveil::data
