#include "pointveil/data/in_memory.h"
#include "pointveil/data/scenes/scan_checks.h"
#include "support/scans.h"

namespace pointveil::test {
namespace {

data::Scan scan_of(const Tensor& xyz, const data::ReadOptions& reading = {}) {
  return data::Scan::read(data::scan_in_memory(xyz, {}, reading), reading, {},
                          data::Scan::Keep::kPoints, Monitor());
}

/// Ground with a 10 m high roof every 20 m, at 25 points per square metre with 2 cm of noise.
Tensor town(int64_t seed) {
  Random random("town", {seed});
  const Tensor xy = at::rand({40'000, 2}, random.generator(), at::kDouble) * 40;
  const Tensor z = 10 * (xy % 20 < 8).all(1) + 0.02 * normal({40'000}, random);
  return at::cat({xy, z.unsqueeze(1)}, 1);
}

TEST(PointStore, KnnOfDistinctPointsMatchesBruteForce) {
  Random random("nearest");
  const Tensor xyz = normal({5000, 3}, random).to(at::kDouble).pow(3);
  const data::Scan scan = scan_of(at::cat({xyz, xyz.slice(0, 0, 2000), xyz[7].expand({3000, 3})}));
  for (int64_t i = 0; i < 5000; i += 71) {
    const Vec3 query{xyz[i][0].item<double>(), xyz[i][1].item<double>(), 0.1};
    const Tensor order = (xyz - at::tensor(query)).norm(2, 1).argsort();
    const std::vector<Vec3> found = scan.store->nearest_positions(query, 9);
    ASSERT_EQ(found.size(), 9);
    for (int64_t k = 0; k < 9; ++k) EXPECT_TRUE(at::tensor(found[k]).equal(xyz[order[k]]));
  }
}

TEST(ScanStats, SpacingMatchesItsDefinitionWhereDensityVaries) {
  Random random("scanner");
  const Tensor angles = at::rand({2, 60'000}, random.generator(), at::kDouble);
  const Tensor range = 1.5 * (1.53 * angles[0]).tan();
  const Tensor azimuth = 2 * std::numbers::pi * angles[1];
  const Tensor xyz =
      at::stack({range * azimuth.cos(), range * azimuth.sin(), at::ones_like(azimuth)}, 1);
  const Tensor eighth = std::get<0>(at::cdist(xyz.slice(0, 0, 1500), xyz).kthvalue(9, 1));
  const double defined =
      std::max(eighth.median().item<double>(), 0.6 * eighth.quantile(0.9).item<double>());
  EXPECT_NEAR(scan_of(xyz).stats().spacing / defined, 1, 0.2);
}

TEST(InputChecks, DistinguishAWrongUnitFromALowDensity) {
  const data::ScanStats trained = scan_of(town(0)).stats();
  EXPECT_NEAR(trained.height, 10, 0.2);
  const auto unit_of = [&](const Tensor& xyz, double metres = 1) {
    return data::likelier_unit(scan_of(xyz).stats(), trained, metres).value_or("as read");
  };
  EXPECT_EQ(unit_of(town(1)), "as read");
  EXPECT_EQ(unit_of(town(1) / 0.3048), "ft");
  EXPECT_EQ(unit_of(town(1) * 100), "cm");
  EXPECT_EQ(unit_of(town(1) * 1000), "mm");
  EXPECT_EQ(unit_of(town(1) * 0.3048, 0.3048), "m");
  for (const int64_t one_in : {4, 8, 11, 16, 24})
    EXPECT_EQ(unit_of(town(1).slice(0, 0, 40'000 / one_in)), "as read") << one_in;
}

TEST(InputChecks, FindTheAxisThatPointsUp) {
  const Tensor xyz = town(2);
  const auto up_of = [](const Tensor& points, const char* up = "") {
    data::ReadOptions reading;
    reading.up = up;
    return data::sideways_up_axis(scan_of(points, reading).stats()).value_or(2);
  };
  EXPECT_EQ(up_of(xyz), 2);
  EXPECT_EQ(up_of(xyz.roll(2, 1)), 1);
  EXPECT_EQ(up_of(xyz.roll(1, 1)), 0);
  EXPECT_EQ(up_of(xyz.roll(2, 1), "y"), 2);
  EXPECT_EQ(up_of(xyz.roll(1, 1), "x"), 2);
  EXPECT_EQ(up_of(xyz.roll(2, 1) / 12), 2);  // the wall of a room
  const Tensor steep = xyz.clone();
  steep.select(1, 2) += 0.9 * xyz.select(1, 0);
  EXPECT_EQ(up_of(steep), 2);

  // Scan lines through a closed canopy are upright sheets of points, 2 m apart.
  Random random("canopy");
  const Tensor canopy = at::rand({40'000, 3}, random.generator(), at::kDouble) * 20;
  canopy.select(1, 1).floor_();
  for (const double height : {30., 60.})
    EXPECT_EQ(up_of(canopy * at::tensor({2., 2., height / 20})), 2) << height;
}

TEST(UpAxis, RotatesWithoutMirroringAndRoundTripsBoxes) {
  for (const size_t axis : {0, 1, 2}) {
    const data::UpAxis up{axis};
    const Tensor matrix = up.to_z_up(at::eye(3, at::kDouble));
    EXPECT_EQ(matrix.det().item<double>(), 1);
    EXPECT_EQ(matrix[static_cast<int64_t>(axis)][2].item<double>(), 1);
    const Box box{{1, 2, 3}, {4, 5, 6}, 0.5};
    EXPECT_TRUE(at::tensor(up.to_z_up(box).centre).equal(at::tensor(box.centre).matmul(matrix)));
    EXPECT_EQ(up.to_z_up(box).size[2], box.size[axis]);
    EXPECT_EQ(up.to_file(up.to_z_up(box)).corners(), box.corners());
  }
}

TEST(NoReturns, AreManyZerosOrNoDataHeightsButNotTheCornerOfAGrid) {
  const Tensor xyz = town(3).slice(0, 0, 500);
  const auto dropped = [](const Tensor& points, const Tensor& extra, const char* unit = "m") {
    data::ReadOptions reading;
    reading.unit = unit;
    return scan_of(at::cat({extra, points}), reading).summary.not_finite;
  };
  const auto zeros = [](int64_t count) { return at::zeros({count, 3}, at::kDouble); };
  const Tensor no_data = at::tensor({5., 5., -9999.}).view({1, 3});
  EXPECT_EQ(dropped(xyz, zeros(100)), 100);
  EXPECT_EQ(dropped(xyz, zeros(1)), 0);
  EXPECT_EQ(dropped(xyz + 5e5, zeros(1)), 1);
  EXPECT_EQ(dropped(xyz, no_data), 1);
  EXPECT_EQ(dropped(xyz * 1000, no_data, "mm"), 0);
}

}  // namespace
}  // namespace pointveil::test
