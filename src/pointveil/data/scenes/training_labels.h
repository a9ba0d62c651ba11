#pragma once

#include "pointveil/data/labels/label_list.h"
#include "pointveil/data/labels/partial_labels.h"
#include "pointveil/data/scenes/held_out_blocks.h"

namespace pointveil::data {

/// The point labels that a training sees: those of its classes that lie outside the held-out blocks
/// and within the label budget. Scans are numbered by their place in the training set.
class TrainingLabels {
 public:
  /// `model` has the classes of `label_map`, and then any that are kept from another run.
  TrainingLabels(LabelMap label_map, const LabelMap& model, HeldOutBlocks held_out)
      : label_map_(std::move(label_map)),
        partial_(partial_labels_of(label_map_, model)),
        model_classes_(std::ssize(model.classes)),
        held_out_(std::move(held_out)) {}
  explicit TrainingLabels(const LabelMap& label_map, HeldOutBlocks held_out = {})
      : TrainingLabels(label_map, label_map, std::move(held_out)) {}
  /// For scans that were read without labels: all their points count as one class.
  static TrainingLabels none() { return TrainingLabels({{}, {io::kNoCode}}); }

  /// Hides all labels but a seeded sample. A percentage samples whole scans.
  void limit_to(const LabelBudget& budget, std::span<const Scan> scans, int64_t seed);
  /// Hides all labels that `list` does not name.
  void limit_to(const LabelList& list, std::span<const Scan> scans);

  const std::vector<int64_t>& classes() const { return label_map_.classes; }
  const std::vector<PartialLabel>& partial() const { return partial_; }
  int64_t model_classes() const { return model_classes_; }
  /// The number of distinct labels. Their rows are those of `classes`, and then of `partial`.
  size_t size() const { return classes().size() + partial_.size(); }

  /// The row of the point's label, or -1 if that is hidden.
  int64_t of(size_t scan, const io::ScanPoint& point) const;
  /// The visible labels of each row, in all scans or in one.
  std::vector<int64_t> counts(std::span<const Scan> scans) const;
  std::vector<int64_t> counts_in(size_t number, const Scan& scan) const;

 private:
  LabelSelection::Candidate candidate(size_t scan, const io::ScanPoint& point, int64_t row) const;

  LabelMap label_map_;
  std::vector<PartialLabel> partial_;
  int64_t model_classes_;
  HeldOutBlocks held_out_;
  bool samples_scans_ = false;
  std::vector<uint64_t> scan_keys_;
  LabelSelection selection_;
  std::vector<LabelList::Rows> listed_;  ///< of each scan; empty without a list
};

}  // namespace pointveil::data
