#include "pointveil/nn/sparse_conv.h"

#include "pointveil/ops/voxels.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

constexpr int64_t kSide = 16;
constexpr auto kWindows = std::to_array<ops::Window>({{3, 1, 1}, {2, 2, 0}, {2, 2, 1}, {3, 2, 1}});

struct Case {
  Case(const ops::Window& window, Random& random)
      : inputs(ops::voxelise(at::rand({700, 3}, random.generator()) * (kSide - 2)).keys),
        outputs(window.stride == 1 ? inputs : ops::strided_voxels(inputs, window)),
        map(ops::window_rows(inputs, outputs, window), inputs.size(0)) {}

  Tensor inputs, outputs;
  nn::KernelMap map;
};

c10::List<std::optional<Tensor>> cells(const Tensor& keys) {
  const auto axes = ops::voxel_coordinates(keys).unbind(1);
  return {axes[0], axes[1], axes[2]};
}

/// [1, C, side, side, side]
Tensor dense(const Tensor& keys, const Tensor& x) {
  const Tensor grid = at::zeros({kSide, kSide, kSide, x.size(1)}).index_put(cells(keys), x);
  return grid.permute({3, 0, 1, 2}).unsqueeze(0);
}

Tensor sparse(const Tensor& keys, const Tensor& grid) {
  return grid[0].permute({1, 2, 3, 0}).index(cells(keys));
}

TEST(SparseConv, EqualsDenseConvolutionAndItsTranspose) {
  for (const ops::Window& window : kWindows) {
    for_each_back_end([&] {
      Random random("dense");
      const Case c(window, random);
      const int64_t n = window.size;
      const Tensor x = normal({c.inputs.size(0), 5}, random);
      const Tensor y = normal({c.outputs.size(0), 5}, random);
      const Tensor weight = normal({n, n, n, 5, 7}, random);

      const Tensor forward = at::conv3d(dense(c.inputs, x), weight.permute({4, 3, 0, 1, 2}), {},
                                        window.stride, window.padding);
      EXPECT_TRUE(
          near(nn::sparse_conv(x, weight.flatten(0, 2), c.map), sparse(c.outputs, forward)));
      if (window.stride == 1) return;

      EXPECT_EQ(forward.ne(0).any(1).sum().item<int64_t>(), c.outputs.size(0));
      const Tensor inverse = at::conv_transpose3d(
          dense(c.outputs, y), weight.permute({3, 4, 0, 1, 2}), {}, window.stride, window.padding);
      EXPECT_TRUE(near(nn::sparse_conv(y, weight.flatten(0, 2), c.map.transposed()),
                       sparse(c.inputs, inverse)));
    });
  }
}

TEST(SparseConv, IsDifferentiable) {
  Random random("gradients");
  for (const ops::Window& window : kWindows) {
    const Case c(window, random);
    for (const auto& [map, inputs, outputs] :
         {std::tuple{c.map, 3, 21}, {c.map, 16, 64}, {c.map.transposed(), 13, 48}}) {
      check_differentiable([&](const Tensors& x) { return nn::sparse_conv(x[0], x[1], map); },
                           {normal({map.inputs(), inputs}, random),
                            normal({map.kernel_volume(), inputs, outputs}, random)});
    }
  }
}

TEST(KernelMap, RefusesRowsOutOfRange) {
  EXPECT_THAT([] { nn::KernelMap(at::full({1, 1}, 4, at::kInt), 4); }, fails_with("below 4"));
}

}  // namespace
}  // namespace pointveil::test
