#include "pointveil/inference/tiling.h"

#include "pointveil/encoders/sparse_unet.h"
#include "support/scans.h"

namespace pointveil::test {
namespace {

inference::Mosaic mosaic_of(const std::vector<data::Scan>& scans) {
  return {scans, /*reach=*/5, [scans](size_t i) { return scans[i]; }};
}

TEST(Mosaic, JoinsAdjacentTilesButNotOverlappingFrames) {
  auto mosaic =
      mosaic_of({grid_scan({10, 0, 0}, 10), grid_scan({0, 0, 1}, 10), grid_scan({99, 0, 0}, 10),
                 grid_scan({20, 0, 0}, 10), grid_scan({21, 1, 0}, 10)});
  EXPECT_EQ(mosaic.around(0).neighbours.size(), 1);
  EXPECT_EQ(mosaic.around(0).anchor, (Vec3{0, 0, 0}));
  for (const size_t alone : {2, 3, 4}) EXPECT_TRUE(mosaic.around(alone).neighbours.empty());
  EXPECT_EQ(mosaic.around(2).anchor, (Vec3{99, 0, 0}));
}

/// Gives class 1 to a point that has all eight neighbours of a grid.
class Interior final : public Task {
 public:
  Interior() : Task(std::make_shared<SparseUnet>(SparseUnetOptions{{1}, 1}, 1)) {}
  void prepare(Sample& /*sample*/, Random& /*random*/) const override {}
  Losses losses(const Batch& /*batch*/) override { return {}; }
  Tensor point_logits(const PointCloud& cloud, const Tensor& rows) const override {
    const auto near = ops::within_radius(ops::Scenes::one(gather_rows(cloud.xyz, rows)),
                                         ops::Scenes::one(cloud.xyz), 1.5);
    return at::one_hot(near.offsets.diff().eq(9).to(at::kLong), 2).to(at::kFloat);
  }
};

TEST(TiledInference, LabelsEachPointOnceWithContextFromOtherTilesAndFiles) {
  // The second tile has a buffer, which repeats three columns of the first.
  auto mosaic = mosaic_of({grid_scan({0, 0, 0}, 150), grid_scan({147, 0, 0}, 150)});
  const Interior task;
  const inference::TiledInference labeller{
      task, {.voxel = 1, .features = "local", .margin = 2}, {.points = 3000, .views = 3}};
  std::vector<int> visits(150 * 150);
  int tiles = 0;
  labeller.label(
      mosaic.around(0), [](const io::ScanPoint&) { return true; },
      [&](const io::ScanPoint& point, int64_t row, float confidence) {
        ++visits.at(point.row);
        EXPECT_EQ(row == 1, point.xyz[0] > 0 && point.xyz[1] > 0 && point.xyz[1] < 149);
        EXPECT_NEAR(confidence, 1 / (1 + std::exp(-1)), 1e-6);
      },
      [&](int64_t) { ++tiles; });
  EXPECT_THAT(visits, testing::Each(1));
  EXPECT_GT(tiles, 8);
}

}  // namespace
}  // namespace pointveil::test
