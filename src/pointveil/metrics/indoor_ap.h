#pragma once

#include <optional>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// The average precision (AP) of ScanNet and SUN RGB-D, for one class, over any number of scenes.
class IndoorAp {
 public:
  /// Adds one scene's ground-truth boxes [G, 7], and its predicted boxes [K, 7] with their scores
  /// [K].
  void add(const Tensor& truth, const Tensor& predicted, const Tensor& scores);

  /// The AP in percent, or nothing without a ground-truth box. Boxes are matched greedily, by
  /// descending score. A box is a true positive if its 3D IoU with its best ground-truth box is
  /// above `min_iou` and that box is still unmatched.
  std::optional<double> at(double min_iou) const;

  /// The recall in percent, under the same matching, or nothing without a ground-truth box.
  std::optional<double> recall_at(double min_iou) const;

 private:
  struct ScoredBox {
    double score, iou;
    int64_t truth;  ///< the best ground-truth box, numbered through all scenes
  };

  /// Whether each predicted box is a true positive, by descending score.
  std::vector<bool> true_positives(double min_iou) const;

  std::vector<ScoredBox> predictions_;
  int64_t truth_count_ = 0;
};

}  // namespace pointveil
