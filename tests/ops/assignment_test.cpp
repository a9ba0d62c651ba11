#include "pointveil/ops/assignment.h"

#include <numeric>

#include "pointveil/ops/chamfer.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(CheapestAssignment, CostsNoMoreThanAnyOther) {
  for (int64_t seed = 0; seed < 60; ++seed) {
    Random random("assignment", {seed});
    const int64_t columns = 1 + random.below(6);
    const int64_t rows = 1 + random.below(columns);
    const Tensor costs = (normal({rows, columns}, random) * (seed % 2 == 0 ? 1 : 100))
                             .round()
                             .to(at::kDouble);  // with ties, and without
    const auto total = [&](const std::vector<int64_t>& chosen) {
      double sum = 0;
      for (int64_t row = 0; row < rows; ++row) sum += costs.accessor<double, 2>()[row][chosen[row]];
      return sum;
    };
    std::vector<int64_t> order(columns);
    std::iota(order.begin(), order.end(), 0);
    double least = total(order);
    while (std::ranges::next_permutation(order).found) least = std::min(least, total(order));

    const Tensor found = ops::cheapest_assignment(costs.unsqueeze(0))[0];
    EXPECT_EQ(found.bincount().max().item<int64_t>(), 1) << seed;
    EXPECT_EQ(total(as_vector(found)), least) << seed;
  }
}

TEST(PatchDistances, GiveTheValuesWorkedByHandAndTheirGradients) {
  const auto on_a_line = [](float a, float b) {
    return at::tensor({a, 0.F, 0.F, b, 0.F, 0.F}).view({1, 2, 3});
  };
  // Both of {0, 1} are nearest to 1 of {5, 1}. Matched, they take 1 and 5.
  EXPECT_FLOAT_EQ(ops::earth_movers_distance(on_a_line(0, 1), on_a_line(5, 1)).item<float>(),
                  (1 + 16) / 2.0);
  EXPECT_FLOAT_EQ(ops::chamfer_l1_distance(on_a_line(0, 1), on_a_line(5, 1)).item<float>(),
                  (0.5 + 2) / 2);

  Random random("distances");
  const Tensors sets{normal({3, 5, 3}, random), normal({3, 5, 3}, random)};
  for (const auto distance : {ops::earth_movers_distance, ops::chamfer_l1_distance}) {
    const Function of_both = [&](const Tensors& x) { return distance(x[0], x[1]); };
    check_differentiable(of_both, sets);
    EXPECT_TRUE(all_finite(output_and_gradients(of_both, {sets[0], sets[0]})[1]));
  }
}

}  // namespace
}  // namespace pointveil::test
