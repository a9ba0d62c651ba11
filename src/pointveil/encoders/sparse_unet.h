#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/sparse_conv_unit.h"
#include "pointveil/encoders/voxel_pyramid.h"

namespace pointveil {

/// The defaults are those of the SparseConvNet baseline in the Masked Shape Prediction paper.
struct SparseUnetOptions {
  std::vector<int64_t> widths{32, 64, 96, 128, 160, 192, 224};
  int64_t blocks = 2;

  void declare(Settings& settings);
};

/// A U-Net of sparse convolutions, as in SparseConvNet. Its tokens are the occupied voxels. A query
/// takes the feature of its voxel, or of the nearest occupied one. A multi-scale query takes the
/// nearest voxel's feature at every level, with the offset to that voxel.
class SparseUnet : public Encoder {
 public:
  /// `inputs` is the number of input channels of a point.
  SparseUnet(SparseUnetOptions options, int64_t inputs);

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  void zero_input_weights(const std::vector<int64_t>& columns) override {
    stem_.zero_input_weights(columns);
  }
  int64_t stride() const override { return VoxelPyramid::stride(levels_.size() - 1); }
  int64_t width() const override { return options_.widths.front(); }
  int64_t multiscale_width() const override;
  std::string stem_weight() const override { return "stem.weight"; }

 private:
  class Block;

  struct Level {
    std::vector<Block*> before, after;  ///< on the way down, and up; the coarsest has only `before`
    SparseConvUnit* down = nullptr;
    SparseConvUnit* up = nullptr;
  };

  /// Returns the outputs of this level and of all coarser ones, coarsest first.
  std::vector<Tensor> run_level(size_t level, Tensor x, const VoxelPyramid& pyramid,
                                const nn::KernelMap& map) const;

  SparseUnetOptions options_;
  nn::SparseConv& stem_;
  std::vector<Level> levels_;
  nn::BatchNorm& norm_relu_;
};

}  // namespace pointveil
