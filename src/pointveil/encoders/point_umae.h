#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/encoders/patch_encoder.h"
#include "pointveil/nn/point_layers.h"
#include "pointveil/nn/transformer.h"

namespace pointveil {

/// The tokens of one scale.
struct Scale {
  Tensor centres;  ///< [m, 3]
  Tensor groups;   ///< int64 [m, k]: the finer scale's rows that each merges; none at the finest
};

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

  nn::BlockStyle style;  ///< not a setting of shapes

  /// Also reads "scales", which cuts or continues the three lists to that length, unless it is 0.
  void declare(Settings& settings);

  /// Top-down: each coarser scale is built from the `visible` centres of the one before, and so
  /// hides the same share as the finest.
  std::vector<Scale> scales_over(const Tensor& visible, double mask_ratio) const;
};

/// The U-shaped transformer of Point-UMAE: down through ever fewer and wider tokens, and up again
/// with skip connections. It gives one token for each patch that it sees. Its taps are the first
/// stage's tokens, and those of the second scale on the way up.
class PointUmae : public PatchEncoder {
 public:
  explicit PointUmae(const PointUmaeOptions& options)
      : PointUmae(options, mini_point_net(options)) {}

  const PointUmaeOptions& options() const { return options_; }
  Layout layout() const override {
    return {options_.patches[0], options_.neighbours[0], options_.heads, options_.paper_init, 1,
            options_.style};
  }
  void prepare_visible(Sample& sample, const MaskedPatches& patches,
                       double mask_ratio) const override;
  Encoding encode(const Batch& batch) const override;
  int64_t width() const override { return options_.widths.front(); }
  std::vector<AuxTokenLayer> aux_tokens() const override;
  std::optional<int64_t> multiply_adds() const override;

 protected:
  /// A token for each patch, [G, k, 3] to [G, width], by a module that is to be the child "embed".
  struct Embedding {
    std::shared_ptr<nn::Module> module;
    std::function<Tensor(const Tensor&)> apply;
  };
  PointUmae(PointUmaeOptions options, Embedding embedding);

 private:
  static Embedding mini_point_net(const PointUmaeOptions& options);

  /// What lies between a scale and the next coarser one.
  struct Level {
    nn::Merge& merge;
    nn::Stage& down;  ///< at the coarser scale
    nn::Fuse& fuse;
    nn::Stage& up;  ///< at the finer scale
  };

  nn::Stage& add_stage(const std::string& path, size_t scale, size_t place);

  PointUmaeOptions options_;
  Embedding embedding_;
  nn::Stage& first_;
  std::vector<Level> levels_;
  nn::LayerNorm& norm_;
};

}  // namespace pointveil
