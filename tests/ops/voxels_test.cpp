#include "pointveil/ops/voxels.h"

#include <set>

#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Voxelise, EqualsASetOfFlooredPoints) {
  Random random("voxels");
  const Tensor xyz = at::rand({500, 3}, random.generator()) * 6;
  std::set<std::vector<int64_t>> cells;
  for (const Tensor& point : xyz.floor().unbind()) cells.insert(as_vector(point));
  std::vector<int64_t> expected;
  for (const auto& cell : cells) expected.insert(expected.end(), cell.begin(), cell.end());

  for_each_back_end([&] {
    const ops::Voxelisation voxels = ops::voxelise(xyz);
    const Tensor coordinates = ops::voxel_coordinates(voxels.keys);
    EXPECT_EQ(as_vector(coordinates), expected);
    EXPECT_EQ(as_vector(gather_rows(coordinates, voxels.rows)), as_vector(xyz.floor()));
    EXPECT_TRUE(near(voxels.mean(xyz)[7], xyz.index({voxels.rows == 7}).mean(0)));
  });
}

TEST(Voxelise, RefusesPointsOutOfRange) {
  for (const double value : {-0.5, 2e6, std::nan("")}) {
    EXPECT_THAT([&] { ops::voxelise(at::full({1, 3}, value)); }, fails_with("limit is 0 to"));
  }
}

TEST(WindowRows, DoNotWrapAtTheEdgesOfTheRange) {
  const float last = ops::kMaxVoxels - 1;
  const Tensor keys = ops::voxelise(at::tensor({0.F, 0.F, last, 0.F, 1.F, 0.F}).view({2, 3})).keys;
  for_each_back_end(
      [&] { EXPECT_EQ(ops::window_rows(keys, keys, {}).ge(0).sum().item<int>(), 2); });
}

}  // namespace
}  // namespace pointveil::test
