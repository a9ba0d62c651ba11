#include "pointveil/ops/assignment.h"

#include <numeric>

#include "pointveil/ops/chamfer.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(CheapestAssignment, HungarianMatchingEqualsBruteForce) {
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
    double min_cost = total(order);
    while (std::ranges::next_permutation(order).found) min_cost = std::min(min_cost, total(order));

    const Tensor assigned = ops::cheapest_assignment(costs.unsqueeze(0))[0];
    EXPECT_EQ(assigned.bincount().max().item<int64_t>(), 1) << seed;
    EXPECT_EQ(total(as_vector(assigned)), min_cost) << seed;
  }
}

TEST(EmdAndChamferL1, GiveTheValuesWorkedByHandAndTheirGradients) {
  const auto on_a_line = [](float a, float b) {
    return at::tensor({a, 0.F, 0.F, b, 0.F, 0.F}).view({1, 2, 3});
  };
  // Both points of {0, 1} are nearest to the 1 of {5, 1}. One-to-one, they are matched to 1 and 5.
  EXPECT_FLOAT_EQ(ops::earth_movers_distance(on_a_line(0, 1), on_a_line(5, 1)).item<float>(),
                  (1 + 16) / 2.0);
  EXPECT_FLOAT_EQ(ops::chamfer_l1_distance(on_a_line(0, 1), on_a_line(5, 1)).item<float>(),
                  (0.5 + 2) / 2);

  Random random("distances");
  const Tensors sets{normal({3, 5, 3}, random), normal({3, 5, 3}, random)};
  for (const auto distance : {ops::earth_movers_distance, ops::chamfer_l1_distance}) {
    const Function loss = [&](const Tensors& x) { return distance(x[0], x[1]); };
    check_differentiable(loss, sets);
    EXPECT_TRUE(all_finite(output_and_gradients(loss, {sets[0], sets[0]})[1]));
  }
}

}  // namespace
}  // namespace pointveil::test
