#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pointveil {

/// The score of a class with fewer points than this says little.
inline constexpr int64_t kMinPointsToScore = 100;

/// Counts of (true class, predicted class). Those of parts of a data set add up to the whole's.
/// Scores are percentages.
class Confusion {
 public:
  explicit Confusion(int64_t classes) : counts_(classes, std::vector<int64_t>(classes)) {}

  void add(int64_t truth, int64_t predicted) { ++counts_.at(truth).at(predicted); }
  Confusion& operator+=(const Confusion& other);

  /// counts()[truth][predicted]
  const std::vector<std::vector<int64_t>>& counts() const { return counts_; }
  int64_t support(int64_t truth) const;
  /// How often a class was predicted.
  int64_t predictions(int64_t row) const;
  /// 0 when nothing was counted.
  double accuracy() const;
  /// Nothing for a class that never occurred.
  std::optional<double> accuracy_of(int64_t truth) const;

  /// Intersection over union. Nothing for a class that neither occurred nor was predicted.
  std::optional<double> iou_of(int64_t row) const;

 private:
  std::vector<std::vector<int64_t>> counts_;
};

}  // namespace pointveil
