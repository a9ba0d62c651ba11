#include "pointveil/nn/decoder_layer.h"

#include <fmt/format.h>

namespace pointveil::nn {

void DecoderOptions::declare(Settings& settings, int64_t width) {
  settings.read("layers", layers, 1, 48, "The number of transformer decoder layers.");
  settings.read("heads", heads, 1, 64,
                "The number of attention heads. It must divide the last width of `merge`.");
  settings.read("feed_forward", feed_forward, 1, 8192,
                "The hidden width of each decoder layer's feed-forward network.");
  settings.read("dropout", dropout, 0, 0.9, "The dropout rate in the decoder layers.");
  settings.require(width % heads == 0, "heads", fmt::format("divide the width, {}", width));
}

Attention::Attention(int64_t width, int64_t heads, double dropout)
    : heads_(heads),
      dropout_(dropout),
      query_(add<Linear>("query", width, width, Init::kXavier)),
      key_(add<Linear>("key", width, width, Init::kXavier)),
      value_(add<Linear>("value", width, width, Init::kXavier)),
      out_(add<Linear>("out", width, width, Init::kXavier)) {}

Tensor Attention::operator()(const Tensor& queries, const Tensor& keys,
                             const Tensor& values) const {
  return out_(cross_attention(query_(queries), key_(keys), value_(values), heads_,
                              is_training() ? dropout_ : 0));
}

DecoderLayer::DecoderLayer(int64_t width, const DecoderOptions& options)
    : dropout_(options.dropout),
      self_(add<Attention>("self", width, options.heads, dropout_)),
      cross_(add<Attention>("cross", width, options.heads, dropout_)),
      mlp_(add<Mlp>("mlp", width, options.feed_forward, width, Init::kXavier, Activation::kRelu,
                    dropout_)),
      norm1_(add<LayerNorm>("norm1", width)),
      norm2_(add<LayerNorm>("norm2", width)),
      norm3_(add<LayerNorm>("norm3", width)) {}

Tensor DecoderLayer::post_norm(const Tokens& queries, const Tokens& memory) const {
  const Tensor positioned = queries.features + queries.positions;
  const Tensor positioned_memory = memory.features + memory.positions;
  Tensor x = norm1_(queries.features + drop(self_(positioned, positioned, positioned)));
  x = norm2_(x + drop(cross_(x + queries.positions, positioned_memory, positioned_memory)));
  return norm3_(x + drop(mlp_(x)));
}

Tensor DecoderLayer::pre_norm(const Tokens& queries, const Tokens& memory) const {
  const Tensor normed = norm1_(queries.features);
  const Tensor positioned = normed + queries.positions;
  Tensor x = queries.features + drop(self_(positioned, positioned, normed));
  x = x + drop(cross_(norm2_(x) + queries.positions, memory.features + memory.positions,
                      memory.features));
  return x + drop(mlp_(norm3_(x)));
}

}  // namespace pointveil::nn
