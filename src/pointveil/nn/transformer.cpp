#include "pointveil/nn/transformer.h"

#include <fmt/format.h>

#include "pointveil/nn/recompute.h"

namespace pointveil::nn {
namespace {

constexpr int64_t kMlpRatio = 4;
constexpr int64_t kPositionHiddenWidth = 128;

}  // namespace

TransformerBlock::TransformerBlock(int64_t width, int64_t heads, double drop_path_rate, Init init,
                                   const BlockOptions& style)
    : heads_(heads),
      drop_path_rate_(drop_path_rate),
      dropout_(style.dropout),
      norm1_(add<LayerNorm>("norm1", width)),
      qkv_(add<Linear>("qkv", width, 3 * width, init, style.qkv_bias)),
      project_(add<Linear>("proj", width, width, init)),
      norm2_(add<LayerNorm>("norm2", width)),
      mlp_(add<Mlp>("mlp", width, style.feed_forward > 0 ? style.feed_forward : kMlpRatio * width,
                    width, init, style.activation, style.dropout)) {}

Tensor TransformerBlock::operator()(const Tensor& tokens, int64_t first) const {
  return recomputable(tokens, [this, first](const Tensor& x) { return forward(x, first); });
}

Tensor TransformerBlock::forward(const Tensor& tokens, int64_t first) const {
  const Tensor attended = project_(attend(qkv_(norm1_(tokens)), first));
  const Tensor x = (first == 0 ? tokens : tokens.slice(1, first)) + drop(attended);
  return x + drop(mlp_(norm2_(x)));
}

Tensor TransformerBlock::attend(const Tensor& qkv, int64_t first) const {
  if (!is_training() || dropout_ == 0) return attention(qkv, heads_, first);
  const auto parts = qkv.chunk(3, 2);
  return cross_attention(parts[0].slice(1, first), parts[1], parts[2], heads_, dropout_);
}

Tensor TransformerBlock::drop(const Tensor& branch) const {
  return is_training() ? drop_path(dropout(branch, dropout_), drop_path_rate_) : branch;
}

TransformerStage::TransformerStage(const TransformerStageOptions& options)
    : position_(
          add<Mlp>("position", 3, kPositionHiddenWidth, options.width, options.position_init)) {
  for (const double rate : options.drop_path_rates) {
    blocks_.push_back(&add<TransformerBlock>(fmt::format("blocks.{}", blocks_.size()),
                                             options.width, options.heads, rate, options.block_init,
                                             options.style));
  }
}

Tensor TransformerStage::operator()(Tensor tokens, const Tensor& centres, int64_t first) const {
  const Tensor position = position_(centres);
  for (const TransformerBlock* block : blocks_) {
    tokens = (*block)(tokens + position, block == blocks_.back() ? first : 0);
  }
  return tokens;
}

std::vector<Tensor> TransformerStage::block_outputs(Tensor tokens, const Tensor& position) const {
  std::vector<Tensor> outputs;
  outputs.reserve(blocks_.size());
  for (const TransformerBlock* block : blocks_)
    outputs.push_back(tokens = (*block)(tokens + position));
  return outputs;
}

std::vector<double> drop_path_ramp(int64_t count, double highest) {
  std::vector<double> rates(count);
  for (int64_t i = 1; i < count; ++i) {
    rates[i] = highest * static_cast<double>(i) / static_cast<double>(count - 1);
  }
  return rates;
}

}  // namespace pointveil::nn
