#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// A random stream that is a function of its key alone, such as `Random("sample", {seed, step,
/// place})`. No stream outlives its use, so resuming has no random state to restore.
class Random {
 public:
  explicit Random(std::string_view purpose, std::initializer_list<int64_t> key = {});

  uint64_t bits();
  /// In [low, high).
  double uniform(double low = 0, double high = 1);
  /// In [0, count), for a count of at least 1.
  int64_t below(int64_t count);
  /// Mean 0, standard deviation 1.
  double normal();
  /// `count` distinct values of [0, range) in random order, as int64 [count].
  Tensor choose(int64_t count, int64_t range);
  Tensor permutation(int64_t count) { return choose(count, count); }
  /// A generator for filling large tensors, seeded from this stream. Devices draw differently.
  at::Generator generator(at::Device device = at::kCPU);

 private:
  uint64_t state_;
};

}  // namespace pointveil
