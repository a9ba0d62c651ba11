#include "pointveil/data/scenes/intensity.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pointveil::data {

uint16_t intensity_bin(float value) {
  // The float's upper 16 bits, as in bfloat16. Inverting those of negative values keeps the order.
  const auto bits = static_cast<uint16_t>(std::bit_cast<uint32_t>(value + 0.F) >> 16);
  return value < 0 ? ~bits : bits | 0x8000;
}

IntensityRanks::IntensityRanks(const std::vector<IntensityCount>& counts) {
  if (counts.size() < 2) return;
  double total = 0;
  for (const auto& entry : counts) total += static_cast<double>(entry.points);

  double below = 0;
  for (const auto& [bin, count] : counts) {
    const double fraction = static_cast<double>(count) / total;
    bins_.push_back(bin);
    ranks_.push_back(static_cast<float>(2 * below + fraction - 1));
    below += fraction;
  }
}

float IntensityRanks::operator()(float intensity) const {
  if (ranks_.empty() || std::isnan(intensity)) return NAN;
  return ranks_[std::lower_bound(bins_.begin(), bins_.end() - 1, intensity_bin(intensity)) -
                bins_.begin()];
}

}  // namespace pointveil::data
