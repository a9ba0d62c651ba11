#pragma once

#include "pointveil/encoders/point_umae.h"

namespace pointveil {

/// The defaults are for ScanNet in voxels of 0.02 m. The paper says only that the layers are
/// 3DETR's.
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
  int64_t points = 40'000;
  double radius = 10;
  double reach = 50;

  void declare(Settings& settings);
};

/// Point-UMAE for scenes. Patches come from a ball query and are embedded by PointNet++'s set
/// abstraction, and the transformer blocks are 3DETR's. It sees coordinates alone, and a query
/// interpolates between its tokens.
class SceneUmae : public PointUmae {
 public:
  SceneUmae(const SceneUmaeOptions& options, int64_t /*inputs*/);

  Layout layout() const override;
  Tensor normalise_coordinates(const Tensor& xyz) const override;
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
