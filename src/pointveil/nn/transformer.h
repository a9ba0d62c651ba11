#pragma once

#include <vector>

#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// The options of a transformer block. The defaults are Point-MAE's.
struct BlockOptions {
  int64_t feed_forward = 0;  ///< the MLP's hidden width; 0 for four times the block's width
  Activation activation = Activation::kGelu;
  double dropout = 0;  ///< on attention weights, the MLP's hidden layer and both residual branches
  bool qkv_bias = false;
};

/// A pre-norm transformer block. `drop_path_rate` is its rate of stochastic depth.
class TransformerBlock : public Module {
 public:
  TransformerBlock(int64_t width, int64_t heads, double drop_path_rate, Init init,
                   const BlockOptions& style = {});
  /// Maps [B, n, C] to [B, n - first, C]. The tokens before `first` serve only as keys and values.
  Tensor operator()(const Tensor& tokens, int64_t first = 0) const;

 private:
  Tensor forward(const Tensor& tokens, int64_t first) const;
  Tensor attend(const Tensor& qkv, int64_t first) const;
  Tensor drop(const Tensor& branch) const;

  int64_t heads_;
  double drop_path_rate_;
  double dropout_;
  LayerNorm& norm1_;
  Linear& qkv_;
  Linear& project_;
  LayerNorm& norm2_;
  Mlp& mlp_;
};

struct TransformerStageOptions {
  int64_t width = 0;
  int64_t heads = 0;
  std::vector<double> drop_path_rates;  ///< each block's rate of stochastic depth
  Init block_init = Init::kNormal;
  Init position_init = Init::kNormal;
  BlockOptions style;
};

/// A stack of transformer blocks with one position embedding, which is added again before each
/// block.
class TransformerStage : public Module {
 public:
  explicit TransformerStage(const TransformerStageOptions& options);
  /// Runs the blocks on `tokens` [B, n, C] at `centres` [B, n, 3], and returns the tokens from
  /// `first` on: [B, n - first, C].
  Tensor operator()(Tensor tokens, const Tensor& centres, int64_t first = 0) const;

  Tensor position_embedding(const Tensor& centres) const { return position_(centres); }
  /// Runs the blocks with the position embedding `position` [B, n, C], and returns every block's
  /// output.
  std::vector<Tensor> block_outputs(Tensor tokens, const Tensor& position) const;

 private:
  Mlp& position_;
  std::vector<TransformerBlock*> blocks_;
};

/// Returns `count` rates of stochastic depth (drop path) that rise linearly from 0 to `highest`.
std::vector<double> drop_path_ramp(int64_t count, double highest);

}  // namespace pointveil::nn
