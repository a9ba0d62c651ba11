#pragma once

#include <optional>
#include <span>
#include <string>

namespace pointveil {

/// Scores over seeds.
struct Spread {
  double mean = 0;
  std::optional<double> deviation;  ///< of the sample; nothing for one score

  static Spread of(std::span<const double> scores);
};

/// How much better one arm of a comparison is than another that had the same seeds.
struct Gain {
  double mean = 0;
  /// Half the 95% interval of the mean, by Student's t on the pairs. Nothing for one pair.
  std::optional<double> noise;

  static Gain of(std::span<const double> scores, std::span<const double> control);

  /// "pre-training helped", "pre-training hurt", "within the noise" or "one seed cannot tell".
  std::string verdict() const;
};

}  // namespace pointveil
