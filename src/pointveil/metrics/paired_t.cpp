#include "pointveil/metrics/paired_t.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace pointveil {
namespace {

/// The 97.5th percentile of Student's t. Beyond the table, a series expansion is accurate to 0.003.
double student_t(size_t degrees_of_freedom) {
  constexpr std::array kTable{12.706, 4.303, 3.182, 2.776, 2.571,
                              2.447,  2.365, 2.306, 2.262, 2.228};
  if (degrees_of_freedom <= kTable.size()) return kTable.at(degrees_of_freedom - 1);
  const auto n = static_cast<double>(degrees_of_freedom);
  return 1.96 + 2.372 / n + 2.823 / (n * n);
}

}  // namespace

ScoreStats ScoreStats::of(std::span<const double> scores) {
  const auto count = static_cast<double>(scores.size());
  const double mean = std::reduce(scores.begin(), scores.end()) / count;
  if (scores.size() < 2) return {mean};
  double squares = 0;
  for (const double score : scores) squares += (score - mean) * (score - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

Gain Gain::of(std::span<const double> scores, std::span<const double> control) {
  std::vector<double> gains;
  std::ranges::transform(scores, control, std::back_inserter(gains), std::minus());
  const auto [mean, deviation] = ScoreStats::of(gains);
  if (!deviation) return {mean};
  return {mean, student_t(gains.size() - 1) * *deviation / std::sqrt(gains.size())};
}

std::string Gain::verdict() const {
  if (!noise) return "one seed cannot tell";
  if (std::abs(mean) <= *noise) return "within the noise";
  return mean > 0 ? "pre-training helped" : "pre-training hurt";
}

}  // namespace pointveil
