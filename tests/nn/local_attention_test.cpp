#include "pointveil/nn/local_attention.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(LocalAttention, GivesAValueWorkedByHand) {
  // One query at the origin, and supports at x = 1 and x = -9. Bins of 1 from -2: x gets rows 3 and
  // 0, and y and z get row 2.
  const auto neighbourhood = nn::Neighbourhood::find(
      ops::Scenes::one(at::zeros({1, 3})),
      ops::Scenes::one(at::tensor({1.F, 0.F, 0.F, -9.F, 0.F, 0.F}).view({2, 3})), 3, {.range = 2});
  EXPECT_THAT(as_vector(neighbourhood.rows), testing::ElementsAre(0, 1, -1));
  // Adding it to a dot product doubles that weight.
  const float unit = std::sqrt(3.F) * std::log(2.F);
  const Tensor tables = at::zeros({3, 3, 5, 1});
  tables[0][0][3] = unit;  // q . rq, for the first support
  tables[1][1][2] = unit;  // k . rk, for both, but only the first has a key along y
  tables[2][0][0] = 9;     // rv, for the second
  const Tensor q = at::tensor({1.F, 0.F, 0.F}).view({1, 3});
  const Tensor k = at::tensor({unit, 1.F, 0.F, 0.F, 0.F, 0.F}).view({2, 3});
  const Tensor v = at::tensor({0.F, 9.F, 0.F, 0.F, 0.F, 18.F}).view({2, 3});
  for_each_back_end([&] {  // the weights are 8/9 and 1/9
    EXPECT_TRUE(near(nn::local_attention(q, k, v, tables, neighbourhood, 1)[0],
                     at::tensor({1.F, 8.F, 2.F})));
  });
}

TEST(LocalAttention, IsDifferentiableWithDropoutAndTooFewSupports) {
  Random random("local");
  const nn::PositionBins bins{.range = 2, .step = 0.5};
  const auto neighbourhood = nn::Neighbourhood::find(
      {normal({50, 3}, random), at::tensor({0, 10, 50}, at::kLong)},
      {normal({30, 3}, random), at::tensor({0, 3, 30}, at::kLong)}, 7, bins);
  for (const auto& [heads, width] : {std::pair{4, 96}, {4, 24}, {12, 72}, {3, 18}}) {
    for (const Tensor& dropout_mask : {Tensor(), normal({50, 7, heads}, random).gt(0) * 2.0}) {
      check_differentiable(
          [&](const Tensors& x) {
            return nn::local_attention(x[0], x[1], x[2], x[3], neighbourhood, heads, dropout_mask);
          },
          {normal({50, width}, random), normal({30, width}, random), normal({30, width}, random),
           normal({3, 3, bins.count(), width / 3}, random)});
    }
  }
}

}  // namespace
}  // namespace pointveil::test
