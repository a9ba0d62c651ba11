#include "pointveil/data/intensity.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pointveil::data {

uint16_t intensity_bin(float value) {
  // A float's upper half: its sign, exponent and seven bits more. Negative ones count backwards.
  const auto bits = static_cast<uint16_t>(std::bit_cast<uint32_t>(value + 0.F) >> 16);
  return value < 0 ? ~bits : bits | 0x8000;
}

IntensityRanks::IntensityRanks(const IntensityCounts& counts) {
  if (counts.size() < 2) return;
  double total = 0;
  for (const auto& entry : counts) total += static_cast<double>(entry.second);

  first_bin_ = counts.begin()->first;
  double below = 0;
  for (const auto& [bin, count] : counts) {
    const double share = static_cast<double>(count) / total;
    ranks_.resize(bin - first_bin_ + 1, static_cast<float>(2 * below + share - 1));
    below += share;
  }
}

float IntensityRanks::operator()(float intensity) const {
  if (ranks_.empty() || std::isnan(intensity)) return NAN;
  return ranks_[std::clamp<int64_t>(intensity_bin(intensity) - first_bin_, 0,
                                    std::ssize(ranks_) - 1)];
}

}  // namespace pointveil::data
