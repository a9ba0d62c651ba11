#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/patches.h"
#include "pointveil/nn/point_layers.h"
#include "pointveil/nn/transformer.h"

namespace pointveil {

/// The defaults are the paper's. Lists of scales run from fine to coarse.
struct PointUmaeOptions {
  std::vector<int64_t> patches{128, 64, 32};
  std::vector<int64_t> neighbours{32, 8, 4};  ///< points in a patch, then tokens in a merge
  std::vector<int64_t> widths{384, 576, 768};
  std::vector<int64_t> embedding{128, 256, 512};  ///< the Mini-PointNet's inner widths
  int64_t heads = 6;
  int64_t depth = 2;       ///< blocks in each stage
  double drop_path = 0.1;  ///< the last block's rate

  /// The paper's position embeddings start a thousandth the size of the patch features, and a
  /// short schedule ends before they have grown. Otherwise they start at a similar size.
  bool paper_init = true;

  void declare(Settings& settings);
};

/// How many of `count` patches stay visible: floor(mask_ratio * count) are hidden.
int64_t visible_count(int64_t count, double mask_ratio);

/// The U-shaped transformer of Point-UMAE: down through ever fewer and wider tokens, and up again
/// with skip connections. It gives one token for each patch that it sees.
class PointUmae : public Encoder {
 public:
  explicit PointUmae(PointUmaeOptions options);

  const PointUmaeOptions& options() const { return options_; }
  Patches patchify(const Tensor& xyz) const;

  /// Like `prepare`, for the patches that a mask left. This is top-down masking: each coarser
  /// scale is built from visible centres alone, and so hides the same share as the finest.
  void prepare_visible(Sample& sample, const Patches& visible, double mask_ratio) const;

  void prepare(Sample& sample, Random& random) const override;
  Encoding encode(const Batch& batch) const override;
  int64_t width() const override { return options_.widths.front(); }
  std::optional<int64_t> multiply_adds() const override;

 private:
  /// What lies between a scale and the next coarser one.
  struct Level {
    nn::Merge& merge;
    nn::Stage& down;  ///< at the coarser scale
    nn::Fuse& fuse;
    nn::Stage& up;  ///< at the finer scale
  };

  nn::Stage& add_stage(const std::string& path, size_t scale, size_t place);

  PointUmaeOptions options_;
  nn::MiniPointNet& embed_;
  nn::Stage& first_;
  std::vector<Level> levels_;
  nn::LayerNorm& norm_;
};

}  // namespace pointveil
