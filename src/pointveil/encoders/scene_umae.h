#pragma once

#include "pointveil/encoders/point_umae.h"

namespace pointveil {

/// The defaults are for ScanNet in voxels of 0.02 m. The paper names only 3DETR's layers.
struct SceneUmaeOptions {
  PointUmaeOptions scales{.patches = {2048, 1024, 512},
                          .neighbours = {64, 8, 4},
                          .widths = {256, 256, 256},
                          .embedding = {64, 128},
                          .heads = 4,
                          .drop_path = 0,
                          .style = {.feed_forward = 128,
                                    .activation = nn::Activation::kRelu,
                                    .dropout = 0.1,
                                    .qkv_bias = true}};
  int64_t points = 40'000;  ///< the first so many of a scene are used
  double radius = 10;       ///< of a patch, in voxels
  double reach = 50;        ///< the voxels that position embeddings take for a length of 1

  void declare(Settings& settings);
};

/// Point-UMAE for scenes: a patch is a ball, which set abstraction embeds, and the blocks are
/// 3DETR's. It sees geometry alone, and answers a query by interpolation between its tokens.
class SceneUmae : public PointUmae {
 public:
  SceneUmae(const SceneUmaeOptions& options, int64_t /*inputs*/);

  Layout layout() const override;
  Tensor in_own_frame(const Tensor& xyz) const override;
  Patches patchify(const Tensor& xyz) const override;
  void prepare_visible(Sample& sample, const MaskedPatches& patches,
                       double mask_ratio) const override;
  Encoding encode(const Batch& batch) const override;
  bool has_point_features() const override { return false; }

 private:
  static Embedding set_abstraction(const SceneUmaeOptions& options);

  SceneUmaeOptions options_;
};

}  // namespace pointveil
