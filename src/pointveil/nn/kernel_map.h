#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil::nn {

/// Which input row each output of a sparse convolution reads, at each place of its window. Make one
/// for each resolution: its copies share what the kernels derive from it.
class KernelMap {
 public:
  /// The (input, output) pairs in runs: run `block * places + place` has those of one place, for a
  /// block of outputs that stay in the cache.
  struct Pairs {
    static constexpr int64_t kBlock = 256;
    std::vector<int64_t> starts;
    std::vector<int32_t> inputs, outputs;
  };

  /// `rows` is int32 [outputs, places], as `ops::window_rows` gives it.
  KernelMap(const Tensor& rows, int64_t inputs);

  const Tensor& rows() const { return forward_->rows; }
  int64_t inputs() const { return inputs_; }
  int64_t outputs() const { return rows().size(0); }
  int64_t places() const { return rows().size(1); }
  const Pairs& pairs() const;

  /// The same pairs the other way round: the map of the inverse convolution.
  KernelMap transposed() const;

 private:
  struct Direction {
    Tensor rows;
    Pairs pairs;
    std::once_flag has_rows, has_pairs;
  };

  int64_t inputs_;
  std::shared_ptr<Direction> forward_ = std::make_shared<Direction>();
  std::shared_ptr<Direction> backward_ = std::make_shared<Direction>();
};

}  // namespace pointveil::nn
