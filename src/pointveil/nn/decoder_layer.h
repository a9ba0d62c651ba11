#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"

namespace pointveil::nn {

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

  /// queries [B, n, C], with keys and values [B, m, C], give [B, n, C].
  Tensor operator()(const Tensor& queries, const Tensor& keys, const Tensor& values) const;

 private:
  int64_t heads_;
  double dropout_;
  Linear& query_;
  Linear& key_;
  Linear& value_;
  Linear& out_;
};

/// Self-attention among queries, their attention to a memory, and a ReLU feed-forward. Its two
/// forms differ in where the norms stand and in what the position codes are added to.
class DecoderLayer : public Module {
 public:
  DecoderLayer(int64_t width, const DecoderOptions& options);

  /// Features [B, n, C], and the codes of their positions.
  struct Tokens {
    Tensor features, codes;
  };

  /// Group-Free's: a norm after each residual sum, and codes on queries, keys and values.
  Tensor post_norm(const Tokens& queries, const Tokens& memory) const;

  /// 3DETR's: a norm before each branch, and no codes on values.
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
