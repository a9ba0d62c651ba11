#pragma once

#include <string>
#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/local_attention.h"

namespace pointveil {

/// The defaults are the paper's.
struct ShapeDecoderOptions {
  /// "cross": hidden points attend to visible ones. "cross++": the visible ones also attend to each
  /// other. "self": all attend to all, and are few enough not to give the shape away.
  std::string attention = "self";
  int64_t blocks = 6;
  int64_t neighbours = 32;
  nn::LocalLayerOptions layer{
      .width = 576, .heads = 12, .feed_forward = 2304, .bins = {.range = 100}};

  void declare(Settings& settings);
};

/// The network that gives hidden points a feature. It is thrown away after pre-training.
class ShapeDecoder : public nn::Module {
 public:
  /// `inputs` is the width of the encoder's features.
  ShapeDecoder(ShapeDecoderOptions options, int64_t inputs);

  /// From the `features` [V, inputs] of the visible points to those of the hidden: [H, width].
  Tensor operator()(const Tensor& features, const ops::Scenes& visible,
                    const ops::Scenes& hidden) const;

 private:
  Tensor attend_across(Tensor known, const ops::Scenes& visible, const ops::Scenes& hidden) const;
  Tensor attend_together(const Tensor& known, const ops::Scenes& visible,
                         const ops::Scenes& hidden) const;
  nn::Neighbourhood around(const ops::Scenes& queries, const ops::Scenes& supports) const;
  Tensor tokens(const ops::Scenes& hidden) const {
    return mask_token_.expand({hidden.xyz.size(0), -1});
  }
  void reset_parameters(Random& random) override;

  ShapeDecoderOptions options_;
  Tensor mask_token_;
  nn::Linear* project_ = nullptr;  ///< where the widths differ
  std::vector<nn::LocalLayer*> blocks_;
  std::vector<nn::LocalLayer*> refiners_;  ///< of the visible points, for "cross++"
};

}  // namespace pointveil
