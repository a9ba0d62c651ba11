#include "pointveil/tasks/pretrain/msp/decoder.h"

#include <fmt/format.h>

namespace pointveil {

void ShapeDecoderOptions::declare(Settings& settings) {
  settings.read("attention", attention,
                "The decoder's attention. With `self`, all keypoints attend to each other. With "
                "`cross`, masked points attend to visible ones. `cross++` adds self-attention "
                "among the visible points.");
  settings.read("blocks", blocks, 1, 24, "The number of transformer blocks in the decoder.");
  settings.read("neighbours", neighbours, 1, 256, "The k of the decoder's kNN attention.");
  layer.declare(settings, "width");
  settings.require(attention == "self" || attention == "cross" || attention == "cross++",
                   "attention", "be self, cross or cross++");
}

ShapeDecoder::ShapeDecoder(ShapeDecoderOptions options, int64_t inputs)
    : options_(std::move(options)),
      mask_token_(register_parameter("mask_token", at::zeros({options_.layer.width}))) {
  if (inputs != options_.layer.width)
    project_ = &add<nn::Linear>("project", inputs, options_.layer.width, nn::Init::kFanIn);
  for (int64_t i = 0; i < options_.blocks; ++i) {
    blocks_.push_back(&add<nn::LocalLayer>(fmt::format("blocks.{}", i), options_.layer));
    if (options_.attention != "cross++") continue;
    refiners_.push_back(&add<nn::LocalLayer>(fmt::format("refiners.{}", i), options_.layer));
  }
}

void ShapeDecoder::reset_parameters(Random& random) {
  mask_token_.normal_(0, 0.02, random.generator());
}

nn::Neighbourhood ShapeDecoder::neighbours_of(const ops::Scenes& queries,
                                              const ops::Scenes& supports) const {
  return nn::Neighbourhood::find(queries, supports, options_.neighbours, options_.layer.bins);
}

Tensor ShapeDecoder::operator()(const Tensor& features, const ops::Scenes& visible,
                                const ops::Scenes& hidden) const {
  const Tensor encoded = project_ == nullptr ? features : (*project_)(features);
  return options_.attention == "self" ? self_attend(encoded, visible, hidden)
                                      : cross_attend(encoded, visible, hidden);
}

Tensor ShapeDecoder::cross_attend(Tensor encoded, const ops::Scenes& visible,
                                  const ops::Scenes& hidden) const {
  const nn::Neighbourhood to_visible = neighbours_of(hidden, visible);
  const nn::Neighbourhood neighbours =
      refiners_.empty() ? nn::Neighbourhood() : neighbours_of(visible, visible);
  Tensor x = mask_tokens(hidden);
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (!refiners_.empty())
      encoded = (*refiners_[i])(encoded, refiners_[i]->project_memory(encoded), neighbours);
    x = (*blocks_[i])(x, blocks_[i]->project_memory(encoded), to_visible);
  }
  return x;
}

Tensor ShapeDecoder::self_attend(const Tensor& encoded, const ops::Scenes& visible,
                                 const ops::Scenes& hidden) const {
  // The points are interleaved by scene: its visible points, and then its masked ones.
  const Tensor sizes = at::stack({visible.offsets.diff(), hidden.offsets.diff()}, 1).flatten();
  const Tensor is_hidden = at::repeat_interleave(sizes) % 2 == 1;
  const Tensor hidden_rows = is_hidden.nonzero().flatten();
  const Tensor order = at::cat({(~is_hidden).nonzero().flatten(), hidden_rows}).argsort();
  const ops::Scenes all{gather_rows(at::cat({visible.xyz, hidden.xyz}), order),
                        visible.offsets + hidden.offsets};

  const nn::Neighbourhood neighbours = neighbours_of(all, all);
  Tensor x = gather_rows(at::cat({encoded, mask_tokens(hidden)}), order);
  for (const nn::LocalLayer* block : std::span(blocks_).first(blocks_.size() - 1)) {
    x = (*block)(x, block->project_memory(x), neighbours);
  }
  const nn::LocalLayer& last = *blocks_.back();  // only the masked points need its output
  return last(
      gather_rows(x, hidden_rows), last.project_memory(x),
      {gather_rows(neighbours.rows, hidden_rows), gather_rows(neighbours.bins, hidden_rows)});
}

}  // namespace pointveil
