#pragma once

#include <cstdint>
#include <vector>

namespace pointveil::data {

/// One bin of a histogram of intensities. Bins cover any sign and range, and are under 1% wide.
struct IntensityCount {
  int64_t bin;
  int64_t points;
};

/// Returns the bin of `value`, which must not be NaN. A larger value never has a lower bin.
uint16_t intensity_bin(float value);

/// Rank (quantile) normalisation of intensity, which does not depend on a sensor's range or
/// response.
class IntensityRanks {
 public:
  /// `counts` is sorted by bin.
  explicit IntensityRanks(const std::vector<IntensityCount>& counts);

  /// Returns the rank, from -1 to 1. It is NaN for NaN, and if the histogram has under two bins.
  float operator()(float intensity) const;

 private:
  std::vector<uint16_t> bins_;
  std::vector<float> ranks_;
};

}  // namespace pointveil::data
