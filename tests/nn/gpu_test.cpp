// The kernels under gpu/ must pass these tests on a real GPU before they become the default there.

#include "pointveil/nn/local_attention.h"
#include "pointveil/ops/gpu/device.h"
#include "pointveil/ops/sampling.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

/// The parameter says whether to use the kernels, or ATen's references.
class OnAGpu : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!ops::gpu::device_for(0)) GTEST_SKIP() << "there is no GPU";
  }

  /// Checks that `work` gives the same results on the GPU as on the CPU. It must put its inputs
  /// `on_device`.
  static void expect_as_on_cpu(const std::function<Tensors()>& work, double tolerance = 0) {
    const Tensors expected = work();
    const ContextScope scope({.device = *ops::gpu::device_for(0), .gpu_kernels = GetParam()});
    const Tensors actual = work();
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_FALSE(actual[i].is_cpu());
      EXPECT_TRUE(near(actual[i], expected[i], tolerance)) << i;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, OnAGpu, testing::Bool());

TEST_P(OnAGpu, FpsKnnAndBallQueryMatchTheCpuExactlyAmongTies) {
  for (const int64_t points : {1, 33, 1025, 5000}) {
    expect_as_on_cpu([&]() -> Tensors {
      Random random("ties", {points});
      const Tensor xyz = on_device((4 * normal({points, 3}, random)).round() / 3);
      const Tensor queries = on_device(normal({130, 3}, random));
      const ops::Neighbours nearest = ops::nearest_neighbours(queries, xyz, 40);
      return {ops::farthest_points(xyz, 200), nearest.rows, nearest.squared_distances,
              ops::ball_query(ops::Scenes::one(queries), ops::Scenes::one(xyz), 0.7, 9)};
    });
  }
}

TEST_P(OnAGpu, LocalAttentionMatchesTheCpuForwardAndBackward) {
  expect_as_on_cpu(
      [] {
        Random random("local");
        const auto random_tensor = [&](at::IntArrayRef shape) {
          return on_device(normal(shape, random));
        };
        const nn::PositionBins bins{.range = 2, .step = 0.5};
        const auto neighbourhood = nn::Neighbourhood::find(
            {random_tensor({500, 3}), at::tensor({0, 10, 500}, at::kLong)},
            {random_tensor({90, 3}), at::tensor({0, 3, 90}, at::kLong)}, 7, bins);
        const Tensor dropout_mask = random_tensor({500, 7, 4}).gt(0) * 2.0;
        return output_and_gradients(
            [&](const Tensors& x) {
              return nn::local_attention(x[0], x[1], x[2], x[3], neighbourhood, 4, dropout_mask);
            },
            {random_tensor({500, 48}), random_tensor({90, 48}), random_tensor({90, 48}),
             random_tensor({3, 3, bins.count(), 16})});
      },
      1e-4);
}

}  // namespace
}  // namespace pointveil::test
