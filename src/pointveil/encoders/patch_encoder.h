#pragma once

#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/patches.h"
#include "pointveil/nn/transformer.h"

namespace pointveil {

/// The tokens of one scale of a hierarchical encoder.
struct Scale {
  Tensor centres;  ///< [m, 3]
  /// int64 [m, k]: the finer scale's tokens that each token merges. The finest scale has none.
  Tensor groups;
};

/// A transformer with one token for each patch of a cloud. It can encode the visible patches alone,
/// as a masked autoencoder needs.
class PatchEncoder : public Encoder {
 public:
  /// What a reconstruction decoder must know to match the encoder.
  struct Layout {
    int64_t patches;
    int64_t points;  ///< in each patch
    int64_t heads;
    bool paper_init;
    double offset_scale = 1;  ///< multiplies a patch's offsets where they are embedded or predicted
    nn::BlockOptions style;
  };
  virtual Layout layout() const = 0;

  /// Converts a sample's points [N, 3] to the coordinates that `patchify` returns patches in.
  virtual Tensor normalise_coordinates(const Tensor& xyz) const { return xyz; }

  virtual Patches patchify(const Tensor& xyz) const {
    return Patches::sample_and_group(xyz, layout().patches, layout().points);
  }

  /// Like `prepare`, for a masked sample. `encode` then returns one token for each visible patch.
  virtual void prepare_visible(Sample& sample, const MaskedPatches& patches,
                               double mask_ratio) const = 0;

  /// The scales, from fine to coarse, that a hierarchical encoder builds over the `visible` patch
  /// centres [m, 3]. An encoder without such a hierarchy returns none.
  virtual std::vector<Scale> scales_over(const Tensor& /*visible*/, double /*mask_ratio*/) const {
    return {};
  }

  void prepare(Sample& sample, Random& /*random*/) const override {
    const Patches all = patchify(sample.cloud.xyz);
    prepare_visible(sample, {all, {all.centres.slice(0, 0, 0), all.offsets.slice(0, 0, 0)}}, 0);
  }
};

/// How many of `count` patches stay visible when floor(mask_ratio * count) are masked.
inline int64_t visible_count(int64_t count, double mask_ratio) {
  constexpr double kRounding = 1e-9;  // 0.7 * 90 is just below 63
  return count - static_cast<int64_t>(mask_ratio * static_cast<double>(count) + kRounding);
}

}  // namespace pointveil
