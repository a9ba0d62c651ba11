#pragma once

#include <vector>

#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// The defaults are Point-MAE's.
struct BlockStyle {
  int64_t feed_forward = 0;  ///< 0 for four times the width
  Activation activation = Activation::kGelu;
  double dropout = 0;  ///< of attention weights, hidden values and both branches
  bool qkv_bias = false;
};

/// A pre-norm transformer block.
class Block : public Module {
 public:
  Block(int64_t width, int64_t heads, double drop_rate, Init init, const BlockStyle& style = {});
  /// [B, n, C] to [B, n - first, C]: the tokens before `first` are attended to, but not computed.
  Tensor operator()(const Tensor& tokens, int64_t first = 0) const;

 private:
  Tensor forward(const Tensor& tokens, int64_t first) const;
  Tensor attend(const Tensor& qkv, int64_t first) const;
  Tensor drop(const Tensor& branch) const;

  int64_t heads_;
  double drop_rate_;
  double dropout_;
  LayerNorm& norm1_;
  Linear& qkv_;
  Linear& project_;
  LayerNorm& norm2_;
  Mlp& mlp_;
};

struct StageOptions {
  int64_t width = 0;
  int64_t heads = 0;
  std::vector<double> drop_rates;  ///< one block for each
  Init block_init = Init::kNormal;
  Init position_init = Init::kNormal;
  BlockStyle style;
};

/// Blocks that share one position embedding, which is added again before each of them.
class Stage : public Module {
 public:
  explicit Stage(const StageOptions& options);
  /// tokens [B, n, C] at centres [B, n, 3] give the tokens from `first` on: [B, n - first, C].
  Tensor operator()(Tensor tokens, const Tensor& centres, int64_t first = 0) const;

  Tensor position_of(const Tensor& centres) const { return position_(centres); }
  /// The same for embedded positions [B, n, C], with what every block gives.
  std::vector<Tensor> after_each_block(Tensor tokens, const Tensor& position) const;

 private:
  Mlp& position_;
  std::vector<Block*> blocks_;
};

/// `count` drop-path rates that rise evenly from 0 to `highest`.
std::vector<double> drop_path_ramp(int64_t count, double highest);

}  // namespace pointveil::nn
