#include "pointveil/nn/functional.h"

#include "pointveil/nn/layers.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using nn::Activation;

nn::NormState fresh_norm(const Tensor& weight, const Tensor& bias) {
  return {weight, bias, at::zeros_like(bias).detach(), at::ones_like(bias).detach()};
}

class Gemm : public testing::TestWithParam<Precision> {
 protected:
  /// Checks `function` of x, weight and bias, at sizes that fill whole SIMD vectors and at sizes
  /// that do not.
  void check(const Function& function, const std::vector<int64_t>& bias_rows = {}) {
    const ContextScope scope({.precision = GetParam()});
    for (const auto& [inputs, outputs] : {std::pair{3, 5}, {19, 37}, {96, 64}}) {
      std::vector<int64_t> bias = bias_rows;
      bias.push_back(outputs);
      check_differentiable(
          function,
          {normal({6, 23, inputs}, random_), normal({outputs, inputs}, random_) / std::sqrt(inputs),
           normal(bias, random_)},
          GetParam() == Precision::kBf16 ? 2e-2 : 2e-5);
    }
  }

 private:
  Random random_{"products"};
};

INSTANTIATE_TEST_SUITE_P(BothPrecisions, Gemm, testing::Values(Precision::kFp32, Precision::kBf16));

Tensor linear(const Tensors& x) { return nn::linear(x[0], x[1], x[2]); }

TEST_P(Gemm, Linear) { check(linear); }

TEST_P(Gemm, LinearWithABiasForEachGroup) { check(linear, {6}); }

TEST_P(Gemm, LinearGelu) {
  check([](const Tensors& x) { return nn::linear_gelu(x[0], x[1], x[2]); });
}

TEST_P(Gemm, LinearMax) {
  check([](const Tensors& x) { return nn::linear_max(x[0], x[1], x[2]); });
}

TEST(LayerNorm, HasTheOutputAndGradientsOfItsReference) {
  Random random("layer norm");
  for (const int64_t width : {1, 21, 48}) {
    nn::LayerNorm norm(width);
    norm.load_weights({{"weight", normal({width}, random)}, {"bias", normal({width}, random)}});
    const Tensor x = 5 + normal({3, 50, width}, random);
    Tensors expected;
    for_each_back_end([&] {
      Tensors actual = output_and_gradients([&](const Tensors& in) { return norm(in[0]); }, {x});
      norm.zero_grad();
      norm(x).square().sum().backward();
      for (const Tensor& parameter : norm.parameters()) actual.push_back(parameter.grad().clone());
      if (context().reference) expected = actual;
      for (size_t i = 0; i < actual.size(); ++i)
        EXPECT_TRUE(near(1 + actual[i], 1 + expected[i], 1e-3)) << width << " " << i;
    });
  }
}

TEST(Bf16, IsExactOnSmallIntegersForAnyShape) {
  const ContextScope scope({.precision = Precision::kBf16});
  Random random("shapes");
  for (int trial = 0; trial < 30; ++trial) {
    const auto length = [&](int64_t minimum) {
      return minimum + random.below(trial % 3 == 0 ? 700 : 70);
    };
    const auto integers = [&](at::IntArrayRef shape) { return normal(shape, random).round(); };
    const Tensor x = integers({length(1) * (trial == 1 ? 90 : 1), length(16)}).requires_grad_();
    const Tensor weight = integers({length(1), x.size(1)}).requires_grad_();
    const Tensor bias = integers({weight.size(0)});
    const Tensor grad_y = integers({x.size(0), weight.size(0)});
    const Tensor y = nn::linear(x, weight, bias);
    y.backward(grad_y);
    EXPECT_TRUE(y.equal(at::linear(x, weight, bias))) << trial;
    EXPECT_TRUE(x.grad().equal(grad_y.mm(weight))) << trial;
    EXPECT_TRUE(weight.grad().equal(grad_y.t().mm(x))) << trial;
  }
}

TEST(Bf16, RoundsFeaturesButNotCoordinates) {
  const ContextScope scope({.precision = Precision::kBf16});
  const auto sum = [](int64_t width) {
    return nn::linear(at::full({1, width}, 1.001), at::ones({1, width}), {}).item<float>();
  };
  for_each_back_end([&] {
    EXPECT_FLOAT_EQ(sum(32), 32);
    EXPECT_FLOAT_EQ(sum(3), 3.003F);
  });
}

TEST(Bf16, SurvivesRawSixteenBitIntensities) {
  const ContextScope scope({.precision = Precision::kBf16});
  for_each_back_end([] {
    for (const Tensor& result :
         output_and_gradients([](const Tensors& x) { return nn::linear_gelu(x[0], x[1], x[2]); },
                              {at::full({4, 32}, 65535.0), at::ones({8, 32}), at::zeros({8})})) {
      EXPECT_TRUE(all_finite(result));
    }
  });
}

TEST(GroupMax, IsDifferentiable) {
  Random random("groups");
  const Tensor groups = at::randint(20, {9, 4}, random.generator(), at::kLong);
  check_differentiable([&](const Tensors& x) { return nn::group_max(x[0], groups); },
                       {normal({20, 21}, random)});
}

TEST(GroupMax, PropagatesNan) {
  const Tensor x = at::tensor({1.F, NAN, 3.F}).view({3, 1});
  for_each_back_end(
      [&] { EXPECT_FALSE(all_finite(nn::group_max(x, at::arange(3).view({1, 3})))); });
}

TEST(Attention, IsDifferentiable) {
  Random random("attention");
  for (const auto& [tokens, depth, first] : {std::tuple{1, 4, 0}, {13, 7, 5}, {64, 24, 16}}) {
    check_differentiable([&](const Tensors& x) { return nn::attention(x[0], 2, first); },
                         {normal({3, tokens, int64_t{6} * depth}, random)});
  }
}

TEST(BatchNorm, IsDifferentiableInEveryMode) {
  Random random("norm");
  const Tensor copies = at::randint(4, {150}, random.generator());
  for (const auto activation : {Activation::kNone, Activation::kRelu, Activation::kGelu}) {
    for (const auto& [training, multiplicity] :
         {std::pair{true, Tensor()}, {true, copies}, {false, Tensor()}}) {
      check_differentiable(
          [&](const Tensors& x) {
            return nn::batch_norm(x[0], fresh_norm(x[1], x[2]), training, activation, multiplicity);
          },
          {normal({150, 21}, random) + 3, normal({21}, random), normal({21}, random)});
    }
  }
}

TEST(BatchNorm, WithMultiplicitiesMatchesAtenOnRepeatedRows) {
  Random random("copies");
  const Tensor x = normal({40, 5}, random) + 10;
  const Tensor copies = at::randint(4, {40}, random.generator(), at::kLong);
  const nn::NormState aten = fresh_norm(normal({5}, random), normal({5}, random));
  const Tensor expected =
      at::batch_norm(x.repeat_interleave(copies, 0), aten.weight, aten.bias, aten.running_mean,
                     aten.running_var, true, 0.1, 1e-5, false);
  for_each_back_end([&] {
    const nn::NormState ours = fresh_norm(aten.weight, aten.bias);
    const Tensor y = nn::batch_norm(x, ours, true, Activation::kNone, copies);
    EXPECT_TRUE(near(y.repeat_interleave(copies, 0), expected));
    EXPECT_TRUE(near(ours.running_mean, aten.running_mean));
    EXPECT_TRUE(near(ours.running_var, aten.running_var));
  });
}

TEST(BatchNorm, TrainsOnASingleRow) {
  for_each_back_end([] {
    const nn::NormState state = fresh_norm(at::ones({3}), at::full({3}, 2.0));
    EXPECT_TRUE(near(nn::batch_norm(at::ones({1, 3}), state, true, Activation::kNone),
                     at::full({1, 3}, 2.0)));
    EXPECT_TRUE(all_finite(state.running_var));
  });
}

TEST(DropPath, DropsWholeSamplesAndKeepsTheMean) {
  Random dropout("dropout");
  const ContextScope scope({.dropout = &dropout});
  const Tensor dropped = nn::drop_path(at::ones({4000, 2}), 0.2);
  EXPECT_TRUE(dropped.select(1, 0).equal(dropped.select(1, 1)));
  EXPECT_NEAR(dropped.eq(0).to(at::kFloat).mean().item<float>(), 0.2, 0.02);
  EXPECT_NEAR(dropped.mean().item<float>(), 1, 0.03);
}

}  // namespace
}  // namespace pointveil::test
