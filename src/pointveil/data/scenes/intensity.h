#pragma once

#include <cstdint>
#include <vector>

namespace pointveil::data {

/// A count of intensities of any sign and range, in a bin less than 1% wide.
struct IntensityCount {
  int64_t bin;
  int64_t points;
};

/// Bins rise with the value, which must not be NaN.
uint16_t intensity_bin(float value);

/// Replaces an intensity by its rank, which is the same whatever a sensor's range or response.
class IntensityRanks {
 public:
  /// Their bins rise.
  explicit IntensityRanks(const std::vector<IntensityCount>& counts);

  /// From -1 to 1. NaN for NaN, and if all that were counted are the same.
  float operator()(float intensity) const;

 private:
  std::vector<uint16_t> bins_;
  std::vector<float> ranks_;
};

}  // namespace pointveil::data
