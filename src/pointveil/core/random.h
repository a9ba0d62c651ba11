#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// A keyed random number generator (SplitMix64). Its stream depends only on its purpose and key,
/// such as `Random("sample", {seed, step, index})`. No stream outlives its use, so resuming a run
/// has no random state to restore.
class Random {
 public:
  explicit Random(std::string_view purpose, std::initializer_list<int64_t> key = {});

  /// Returns 64 random bits.
  uint64_t bits();
  /// Returns a uniform value in [low, high).
  double uniform(double low = 0, double high = 1);
  /// Returns a uniform integer in [0, count), for a count of at least 1.
  int64_t below(int64_t count);
  /// Returns a standard normal value.
  double normal();
  /// Samples `count` values of [0, range) without replacement, in random order: int64 [count].
  Tensor choose(int64_t count, int64_t range);
  Tensor permutation(int64_t count) { return choose(count, count); }
  /// Returns an ATen generator seeded from this stream, for filling large tensors. The same seed
  /// gives different values on different devices.
  at::Generator generator(at::Device device = at::kCPU);

 private:
  uint64_t state_;
};

}  // namespace pointveil
