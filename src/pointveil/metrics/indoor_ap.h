#pragma once

#include <optional>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// The average precision of ScanNet and SUN RGB-D, for one class, over any number of scenes.
class IndoorAp {
 public:
  /// One scene's true boxes, and those found with their scores.
  void add(const Tensor& truth, const Tensor& found, const Tensor& scores);

  /// In percent. By falling score, a box is right if its IoU with its best true box is above
  /// `least`, and no other has taken that one. Nothing if there is no true box.
  std::optional<double> at(double least) const;

  /// The percentage of the true boxes that any box is right about.
  std::optional<double> recall_at(double least) const;

 private:
  struct Claim {
    double score, iou;
    int64_t truth;  ///< counted through all scenes
  };

  /// Of each claim, by falling score.
  std::vector<bool> verdicts(double least) const;

  std::vector<Claim> claims_;
  int64_t truths_ = 0;
};

}  // namespace pointveil
