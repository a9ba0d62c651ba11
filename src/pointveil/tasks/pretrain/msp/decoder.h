#pragma once

#include <string>
#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/local_attention.h"

namespace pointveil {

/// The defaults are those of the Masked Shape Prediction paper.
struct ShapeDecoderOptions {
  std::string attention = "self";
  int64_t blocks = 6;
  int64_t neighbours = 32;
  nn::LocalLayerOptions layer{
      .width = 576, .heads = 12, .feed_forward = 2304, .bins = {.range = 100}};

  void declare(Settings& settings);
};

/// The decoder, which computes features at the masked points from a mask token and the visible
/// points. It is discarded after pre-training.
class ShapeDecoder : public nn::Module {
 public:
  /// `inputs` is the width of the encoder's features.
  ShapeDecoder(ShapeDecoderOptions options, int64_t inputs);

  /// From the `features` [V, inputs] of the visible points, returns the masked points': [H, width].
  Tensor operator()(const Tensor& features, const ops::Scenes& visible,
                    const ops::Scenes& hidden) const;

 private:
  Tensor cross_attend(Tensor encoded, const ops::Scenes& visible, const ops::Scenes& hidden) const;
  Tensor self_attend(const Tensor& encoded, const ops::Scenes& visible,
                     const ops::Scenes& hidden) const;
  nn::Neighbourhood neighbours_of(const ops::Scenes& queries, const ops::Scenes& supports) const;
  Tensor mask_tokens(const ops::Scenes& hidden) const {
    return mask_token_.expand({hidden.xyz.size(0), -1});
  }
  void reset_parameters(Random& random) override;

  ShapeDecoderOptions options_;
  Tensor mask_token_;
  nn::Linear* project_ = nullptr;  ///< null if the encoder's width is the decoder's
  std::vector<nn::LocalLayer*> blocks_;
  std::vector<nn::LocalLayer*> refiners_;  ///< self-attention among visible points, for "cross++"
};

}  // namespace pointveil
