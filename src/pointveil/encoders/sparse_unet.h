#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/voxel_pyramid.h"
#include "pointveil/nn/layers.h"
#include "pointveil/nn/sparse_conv.h"

namespace pointveil {

/// The defaults are the paper's baseline.
struct SparseUnetOptions {
  std::vector<int64_t> widths{32, 64, 96, 128, 160, 192, 224};  ///< from fine to coarse
  int64_t blocks = 2;  ///< at each level, on the way down and again on the way up

  void declare(Settings& settings);
};

/// A U-Net of sparse convolutions. Its tokens are the voxels, and a query takes its voxel's
/// feature, or the nearest one's where its own is empty. A wide query takes that of the nearest
/// voxel at each level, with the offset to it.
class SparseUnet : public Encoder {
 public:
  /// `inputs` is the width of the points' features.
  SparseUnet(SparseUnetOptions options, int64_t inputs);

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  void mute_inputs(const std::vector<int64_t>& columns) override { stem_.mute(columns); }
  int64_t stride() const override { return VoxelPyramid::stride(levels_.size() - 1); }
  int64_t width() const override { return options_.widths.front(); }
  int64_t surroundings_width() const override;
  std::string stem_weight() const override { return "stem.weight"; }

 private:
  class Unit;
  class Block;

  struct Level {
    std::vector<Block*> before, after;  ///< the coarser levels; the last has none after
    Unit* down = nullptr;
    Unit* up = nullptr;
  };

  /// The outputs of this level and of all coarser ones, coarsest first.
  std::vector<Tensor> run_level(size_t level, Tensor x, const VoxelPyramid& pyramid,
                                const nn::KernelMap& within) const;

  SparseUnetOptions options_;
  nn::SparseConv& stem_;
  std::vector<Level> levels_;
  nn::BatchNorm& norm_relu_;
};

}  // namespace pointveil
