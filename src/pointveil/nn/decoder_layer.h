#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// The settings of a transformer decoder. `feed_forward` is the hidden width of its MLP.
struct DecoderOptions {
  int64_t layers = 0;
  int64_t heads = 0;
  int64_t feed_forward = 0;
  double dropout = 0.1;

  void declare(Settings& settings, int64_t width);
};

/// Multi-head attention with its four projections.
class Attention : public Module {
 public:
  Attention(int64_t width, int64_t heads, double dropout);

  /// Attends from `queries` [B, n, C] to `keys` and `values` [B, m, C], and returns [B, n, C].
  Tensor operator()(const Tensor& queries, const Tensor& keys, const Tensor& values) const;

 private:
  int64_t heads_;
  double dropout_;
  Linear& query_;
  Linear& key_;
  Linear& value_;
  Linear& out_;
};

/// A transformer decoder layer: self-attention among the queries, cross-attention to a memory, and
/// a ReLU feed-forward network. Its two forms differ in where the layer norms stand and in what the
/// position embeddings are added to.
class DecoderLayer : public Module {
 public:
  DecoderLayer(int64_t width, const DecoderOptions& options);

  /// Features and their position embeddings, both [B, n, C].
  struct Tokens {
    Tensor features, positions;
  };

  /// Group-Free's form: a layer norm after each residual sum, and position embeddings on queries,
  /// keys and values.
  Tensor post_norm(const Tokens& queries, const Tokens& memory) const;

  /// 3DETR's form: a layer norm before each branch, and no position embeddings on values.
  Tensor pre_norm(const Tokens& queries, const Tokens& memory) const;

 private:
  Tensor drop(const Tensor& x) const { return dropout(x, is_training() ? dropout_ : 0); }

  double dropout_;
  Attention& self_;
  Attention& cross_;
  Mlp& mlp_;
  LayerNorm& norm1_;
  LayerNorm& norm2_;
  LayerNorm& norm3_;
};

}  // namespace pointveil::nn
