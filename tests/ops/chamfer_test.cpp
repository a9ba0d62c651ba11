#include "pointveil/ops/chamfer.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Chamfer, GivesAValueWorkedByHand) {
  const Tensor a = at::tensor({0.F, 0.F, 0.F, 3.F, 0.F, 0.F}).view({1, 2, 3});
  const Tensor b = at::tensor({1.F, 0.F, 0.F}).view({1, 1, 3});
  for_each_back_end(
      [&] { EXPECT_FLOAT_EQ(ops::chamfer_distance({a}, {b}).item<float>(), (1 + 4) / 2.F + 1); });
}

TEST(Chamfer, IsDifferentiableAtAnySize) {
  Random random("chamfer");
  for (const auto& [n, m] : {std::pair{32, 32}, {1, 19}, {45, 7}}) {
    const Tensor sizes = at::randint(1, m + 1, {20}, random.generator(), at::kLong);
    check_differentiable(
        [&](const Tensors& x) { return ops::chamfer_distance({x[0]}, {x[1], sizes}); },
        {normal({20, n, 3}, random), normal({20, m, 3}, random)});
  }
}

TEST(Chamfer, GivesAnEmptyCloudNoLossAndNoGradient) {
  Random random("empty");
  const Tensors sets{normal({2, 4, 3}, random), normal({2, 4, 3}, random)};
  const Tensor sizes = at::tensor({0, 4}, at::kLong);
  for_each_back_end([&] {
    for (const Tensor& result : output_and_gradients(
             [&](const Tensors& x) { return ops::chamfer_distance({x[0]}, {x[1], sizes}); },
             sets)) {
      EXPECT_EQ(result[0].abs().sum().item<float>(), 0);
      EXPECT_GT(result[1].abs().sum().item<float>(), 0);
    }
  });
}

}  // namespace
}  // namespace pointveil::test
