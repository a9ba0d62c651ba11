#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pointveil {

/// The score of a class with fewer ground-truth points than this is unreliable.
inline constexpr int64_t kMinPointsToScore = 100;

/// A confusion matrix. The matrices of the parts of a data set add up to that of the whole. Classes
/// are indices from 0, and all scores are percentages.
class Confusion {
 public:
  explicit Confusion(int64_t classes)
      : counts_(classes, std::vector<int64_t>(classes)), ruled_out_(classes) {}

  void add(int64_t truth, int64_t predicted) { ++counts_.at(truth).at(predicted); }
  /// Counts a prediction that a partial label rules out. It lowers that class's IoU, and no
  /// accuracy.
  void add_false_positive(int64_t predicted) { ++ruled_out_.at(predicted); }
  Confusion& operator+=(const Confusion& other);

  /// The matrix, indexed as [true class][predicted class].
  const std::vector<std::vector<int64_t>>& counts() const { return counts_; }
  /// How often a class occurs in the ground truth.
  int64_t support(int64_t truth) const;
  /// How often a class was predicted.
  int64_t predictions(int64_t row) const;
  /// The overall accuracy. It is 0 if nothing was counted.
  double accuracy() const;
  /// A class's accuracy, which is its recall. It is empty for a class that never occurred.
  std::optional<double> accuracy_of(int64_t truth) const;

  /// A class's intersection over union (IoU). It is empty for a class that neither occurred nor was
  /// predicted.
  std::optional<double> iou_of(int64_t row) const;

 private:
  std::vector<std::vector<int64_t>> counts_;
  std::vector<int64_t> ruled_out_;
};

}  // namespace pointveil
