#include "pointveil/nn/decoder_layer.h"

#include <torch/nn/modules/transformerlayer.h>
#include <torch/utils.h>

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(DecoderLayer, MatchesLibTorchWithZeroPositionEmbeddings) {
  nn::DecoderLayer ours(8, {.heads = 2, .feed_forward = 12, .dropout = 0});
  ours.initialise(0);
  torch::nn::TransformerDecoderLayer theirs(
      torch::nn::TransformerDecoderLayerOptions(8, 2).dim_feedforward(12).dropout(0));
  const torch::NoGradGuard no_grad;
  const NamedTensors weights = ours.weights();
  for (const std::string part : {"weight", "bias"}) {
    const auto our_weight = [&](const std::string& path) { return weights.at(path + "." + part); };
    const auto set = [&](const std::string& path, const Tensor& values) {
      theirs->named_parameters()[path + part].copy_(values);
    };
    for (const auto& [from, to] :
         {std::pair<std::string, std::string>("self", "self_attn"), {"cross", "multihead_attn"}}) {
      set(to + ".in_proj_", at::cat({our_weight(from + ".query"), our_weight(from + ".key"),
                                     our_weight(from + ".value")}));
      set(to + ".out_proj.", our_weight(from + ".out"));
    }
    set("linear1.", our_weight("mlp.0"));
    set("linear2.", our_weight("mlp.2"));
  }
  Random random("decoder");
  const Tensor queries = normal({2, 5, 8}, random);
  const Tensor memory = normal({2, 7, 8}, random);
  EXPECT_TRUE(near(ours.post_norm({queries, 0 * queries}, {memory, 0 * memory}),
                   theirs(queries.transpose(0, 1), memory.transpose(0, 1)).transpose(0, 1)));
}

TEST(CrossAttention, KeepsItsMeanUnderDropout) {
  Random random("attention");
  const Tensor q = normal({1, 3, 8}, random);
  const Tensor k = normal({1, 6, 8}, random);
  const Tensor v = normal({1, 6, 8}, random);
  const Tensor plain = nn::cross_attention(q, k, v, 2);
  const ContextScope scope({.dropout = &random});
  const auto many = [](const Tensor& x) { return x.expand({4000, -1, -1}); };
  const Tensor dropped = nn::cross_attention(many(q), many(k), many(v), 2, 0.2);
  EXPECT_FALSE(near(dropped[0], plain[0], 0.01));
  EXPECT_TRUE(near(dropped.mean(0), plain[0], 0.03));
}

}  // namespace
}  // namespace pointveil::test
