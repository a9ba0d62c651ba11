#pragma once

#include <cstdint>
#include <vector>

namespace pointveil::ops::cpu {

/// The number of floats in the widest SIMD vector of any target.
inline constexpr int64_t kWidestVector = 16;

constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// A cloud as a structure of arrays, padded to whole SIMD vectors so that no loop has a remainder.
struct Axes {
  int64_t size = 0;
  int64_t padded_size = 0;
  std::vector<float> x, y, z;

  /// `xyz` is [count, 3]. The padding lies at (filler, filler, filler).
  void assign(const float* xyz, int64_t count, float filler) {
    size = count;
    padded_size = round_up(count, kWidestVector);
    for (auto* axis : {&x, &y, &z}) axis->assign(padded_size, filler);
    for (int64_t i = 0; i < count; ++i) {
      x[i] = xyz[3 * i];
      y[i] = xyz[3 * i + 1];
      z[i] = xyz[3 * i + 2];
    }
  }
};

}  // namespace pointveil::ops::cpu
