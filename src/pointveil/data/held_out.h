#pragma once

#include <set>

#include "pointveil/data/scan.h"

namespace pointveil::data {

/// Square blocks of a scan whose labels training does not see, for data that has no splits.
class HeldOutBlocks {
 public:
  /// None.
  HeldOutBlocks() = default;

  /// About a fifth of the points of the book's classes, chosen by the seed and the scan's content.
  /// No class loses more than a third, so that one of a few labelled patches is still learnt.
  HeldOutBlocks(const Scan& scan, const CodeBook& book, double voxel, int64_t seed);

  bool holds(const Vec3& point) const {
    return !blocks_.empty() && blocks_.contains(block_of(point));
  }

 private:
  using Block = std::pair<int64_t, int64_t>;

  Block block_of(const Vec3& point) const;

  Vec3 corner_{};
  double side_ = 1;
  std::set<Block> blocks_;
};

}  // namespace pointveil::data
