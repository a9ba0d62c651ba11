#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/sparse_conv_unit.h"
#include "pointveil/encoders/voxel_pyramid.h"

namespace pointveil {

struct HypercolumnUnetOptions {
  std::vector<int64_t> widths{16, 32, 64, 96, 128};
  std::vector<int64_t> depths{1, 2, 2, 2, 1};

  void declare(Settings& settings);
};

/// A sparse U-Net whose feature at a point is a hypercolumn: the features of the voxels that
/// contain the point at every level, concatenated. The context of the coarse levels thus reaches a
/// head at its full width, and the way up needs only one inverse convolution for each level.
///
/// Its tokens are the finest voxels. A query outside them takes the hypercolumn of the nearest.
class HypercolumnUnet : public Encoder {
 public:
  /// `inputs` is the number of input channels of a point.
  HypercolumnUnet(HypercolumnUnetOptions options, int64_t inputs);

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  void zero_input_weights(const std::vector<int64_t>& columns) override {
    stem_.zero_input_weights(columns);
  }
  int64_t stride() const override { return VoxelPyramid::stride(levels_.size() - 1); }
  int64_t width() const override { return options_.widths.front(); }
  int64_t query_width() const override;
  int64_t multiscale_width() const override { return query_width() + 3 * std::ssize(levels_); }
  std::string stem_weight() const override { return "stem.weight"; }

 private:
  struct Level {
    std::vector<SparseConvUnit*> residuals;
    SparseConvUnit* down = nullptr;  ///< to the next level; the coarsest has neither this nor `up`
    SparseConvUnit* up = nullptr;    ///< from the next level
    nn::BatchNorm* norm_relu = nullptr;
  };

  HypercolumnUnetOptions options_;
  nn::SparseConv& stem_;
  std::vector<Level> levels_;
};

}  // namespace pointveil
