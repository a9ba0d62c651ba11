#pragma once

#include "pointveil/encoders/encoder.h"
#include "pointveil/encoders/patches.h"
#include "pointveil/nn/transformer.h"

namespace pointveil {

/// A transformer with a token for each patch of a shape, which can be shown only some of them.
class PatchEncoder : public Encoder {
 public:
  /// What a decoder must know to go with it.
  struct Layout {
    int64_t patches;
    int64_t points;  ///< in a patch
    int64_t heads;
    bool paper_init;
    double magnification = 1;  ///< of a patch's offsets, wherever they are embedded or predicted
    nn::BlockStyle style;
  };
  virtual Layout layout() const = 0;

  /// A sample's points in the frame that patches are given in.
  virtual Tensor in_own_frame(const Tensor& xyz) const { return xyz; }

  virtual Patches patchify(const Tensor& xyz) const {
    return Patches::cut(xyz, layout().patches, layout().points);
  }

  /// Like `prepare`, for the patches that a mask left. It gives a token for each of `visible`.
  virtual void prepare_visible(Sample& sample, const MaskedPatches& patches,
                               double mask_ratio) const = 0;

  void prepare(Sample& sample, Random& /*random*/) const override {
    const Patches all = patchify(sample.cloud.xyz);
    prepare_visible(sample, {all, {all.centres.slice(0, 0, 0), all.offsets.slice(0, 0, 0)}}, 0);
  }
};

/// How many of `count` patches stay visible: floor(mask_ratio * count) are hidden.
inline int64_t visible_count(int64_t count, double mask_ratio) {
  constexpr double kRounding = 1e-9;  // 0.7 * 90 is just below 63
  return count - static_cast<int64_t>(mask_ratio * static_cast<double>(count) + kRounding);
}

}  // namespace pointveil
