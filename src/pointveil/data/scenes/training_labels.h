#pragma once

#include <vector>

#include "pointveil/data/labels/label_budget.h"
#include "pointveil/data/labels/label_list.h"
#include "pointveil/data/scenes/held_out_blocks.h"

namespace pointveil::data {

/// The labels that a training sees: of its classes, outside the held-out blocks and within a limit.
class TrainingLabels {
 public:
  explicit TrainingLabels(LabelMap label_map, HeldOutBlocks held_out = {})
      : label_map_(std::move(label_map)), held_out_(std::move(held_out)) {}

  /// For scans that were read without labels: all their points are of one class.
  static TrainingLabels none() { return TrainingLabels({{}, {io::kNoCode}}); }

  /// Hides all but a random choice, which the seed and the points decide. With the same seed, a
  /// smaller limit keeps a part of what a larger one does.
  void limit_to(const LabelBudget& limit, std::span<const Scan> scans, int64_t seed);

  /// Hides all that `list` does not name.
  void limit_to(const LabelList& list, std::span<const Scan> scans);

  const std::vector<int64_t>& classes() const { return label_map_.classes; }

  /// The row of `classes` for a point of scan number `scan`, or -1.
  int64_t of(size_t scan, const io::ScanPoint& point) const;

  /// The points of each class that it sees.
  std::vector<int64_t> counts(std::span<const Scan> scans) const;
  /// Likewise in one scan, which has this `number`.
  std::vector<int64_t> counts_in(size_t number, const Scan& scan) const;

 private:
  /// Each label draws a lot, and is seen if that is no higher than its group's cut.
  uint64_t lot_of(size_t scan, const io::ScanPoint& point) const;
  size_t group_of(size_t scan, int64_t row) const;

  LabelMap label_map_;
  HeldOutBlocks held_out_;
  LabelBudget limit_;
  std::vector<uint64_t> scan_lots_;
  std::vector<uint64_t> cuts_;           ///< empty without a limit
  std::vector<LabelList::Rows> listed_;  ///< of each scan; empty without a list
};

}  // namespace pointveil::data
