#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil::nn {

/// The kernel map (rulebook) of a sparse convolution: the input row that each output reads at each
/// kernel offset. Make one for each resolution, since its copies share what the kernels derive from
/// it.
class KernelMap {
 public:
  /// The (input, output) pairs, sorted into runs. Run `block * kernel_volume + offset` has the
  /// pairs of one kernel offset, for a block of outputs that fits in the cache.
  struct Pairs {
    static constexpr int64_t kBlock = 256;
    std::vector<int64_t> starts;
    std::vector<int32_t> inputs, outputs;
  };

  /// `rows` is int32 [outputs, kernel volume], as `ops::window_rows` returns it. `inputs` is the
  /// number of input voxels.
  KernelMap(const Tensor& rows, int64_t inputs);

  const Tensor& rows() const { return forward_->rows; }
  int64_t inputs() const { return inputs_; }
  int64_t outputs() const { return rows().size(0); }
  int64_t kernel_volume() const { return rows().size(1); }
  const Pairs& pairs() const;

  /// Returns the map with inputs and outputs swapped, for the inverse (transposed) convolution.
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
