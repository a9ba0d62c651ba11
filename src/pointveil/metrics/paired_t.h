#pragma once

#include <optional>
#include <span>
#include <string>

namespace pointveil {

/// The mean and standard deviation of scores over seeds.
struct ScoreStats {
  double mean = 0;
  std::optional<double> deviation;  ///< the sample standard deviation; empty for one score

  static ScoreStats of(std::span<const double> scores);
};

/// A paired t-test: how much better one arm of a comparison scores than a control with the same
/// seeds.
struct Gain {
  double mean = 0;
  /// The half-width of the mean's 95% confidence interval. It is empty for one pair.
  std::optional<double> noise;

  static Gain of(std::span<const double> scores, std::span<const double> control);

  /// Returns "pre-training helped", "pre-training hurt", "within the noise" or "one seed cannot
  /// tell".
  std::string verdict() const;
};

}  // namespace pointveil
