#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace pointveil::data {

/// Counts of intensities of any sign and range, in bins less than 1% wide. They can be merged.
using IntensityCounts = std::map<uint16_t, int64_t>;

/// Bins rise with the value, which must not be NaN.
uint16_t intensity_bin(float value);

/// Replaces an intensity by its rank, which is the same whatever a sensor's range or response.
class IntensityRanks {
 public:
  explicit IntensityRanks(const IntensityCounts& counts);

  /// From -1 to 1. NaN for NaN, and if all that were counted are the same.
  float operator()(float intensity) const;

 private:
  uint16_t first_bin_ = 0;
  std::vector<float> ranks_;
};

}  // namespace pointveil::data
