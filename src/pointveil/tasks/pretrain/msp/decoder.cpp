#include "pointveil/tasks/pretrain/msp/decoder.h"

#include <fmt/format.h>

namespace pointveil {

void ShapeDecoderOptions::declare(Settings& settings) {
  settings.read("attention", attention);
  settings.read("blocks", blocks, 1, 24);
  settings.read("neighbours", neighbours, 1, 256);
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

nn::Neighbourhood ShapeDecoder::around(const ops::Scenes& queries,
                                       const ops::Scenes& supports) const {
  return nn::Neighbourhood::find(queries, supports, options_.neighbours, options_.layer.bins);
}

Tensor ShapeDecoder::operator()(const Tensor& features, const ops::Scenes& visible,
                                const ops::Scenes& hidden) const {
  const Tensor known = project_ == nullptr ? features : (*project_)(features);
  return options_.attention == "self" ? attend_together(known, visible, hidden)
                                      : attend_across(known, visible, hidden);
}

Tensor ShapeDecoder::attend_across(Tensor known, const ops::Scenes& visible,
                                   const ops::Scenes& hidden) const {
  const nn::Neighbourhood across = around(hidden, visible);
  const nn::Neighbourhood among =
      refiners_.empty() ? nn::Neighbourhood() : around(visible, visible);
  Tensor x = tokens(hidden);
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (!refiners_.empty()) known = (*refiners_[i])(known, refiners_[i]->remember(known), among);
    x = (*blocks_[i])(x, blocks_[i]->remember(known), across);
  }
  return x;
}

Tensor ShapeDecoder::attend_together(const Tensor& known, const ops::Scenes& visible,
                                     const ops::Scenes& hidden) const {
  // Each scene's visible points, and then its hidden ones.
  const Tensor sizes = at::stack({visible.offsets.diff(), hidden.offsets.diff()}, 1).flatten();
  const Tensor is_hidden = at::repeat_interleave(sizes) % 2 == 1;
  const Tensor hidden_rows = is_hidden.nonzero().flatten();
  const Tensor order = at::cat({(~is_hidden).nonzero().flatten(), hidden_rows}).argsort();
  const ops::Scenes all{gather_rows(at::cat({visible.xyz, hidden.xyz}), order),
                        visible.offsets + hidden.offsets};

  const nn::Neighbourhood among = around(all, all);
  Tensor x = gather_rows(at::cat({known, tokens(hidden)}), order);
  for (const nn::LocalLayer* block : std::span(blocks_).first(blocks_.size() - 1)) {
    x = (*block)(x, block->remember(x), among);
  }
  const nn::LocalLayer& last = *blocks_.back();  // only the hidden points need it
  return last(gather_rows(x, hidden_rows), last.remember(x),
              {gather_rows(among.rows, hidden_rows), gather_rows(among.bins, hidden_rows)});
}

}  // namespace pointveil
