#include "pointveil/tasks/semantic_segmentation/terrain_rules.h"

#include "support/support.h"

namespace pointveil::test {
namespace {

/// A point in each voxel of a 120 x 120 square, which a network has labelled with 93% confidence.
class PredictedTile {
 public:
  static constexpr std::array<int64_t, 7> kClasses{1, 2, 3, 4, 5, 6, 7};

  explicit PredictedTile(float slope) : codes_(at::full({120, 120}, 2, at::kLong)) {
    const auto xy = at::meshgrid({at::arange(120) + 0.5, at::arange(120) + 0.5}, "ij");
    xyz_ = at::stack({xy[0], xy[1], 100 + slope * xy[0]}, 2);
  }

  /// Raises the square from `first` to `last`, and gives it a predicted code.
  void put(int64_t first, int64_t last, float rise, int64_t code) {
    square(xyz_, first, last).select(2, 2) += rise;
    square(codes_, first, last).fill_(code);
  }
  void raise_beyond(int64_t x, float rise) { xyz_.slice(0, x).select(2, 2) += rise; }

  static Tensor square(const Tensor& grid, int64_t first, int64_t last) {
    return grid.slice(0, first, last).slice(1, first, last);
  }
  Tensor xyz() const { return xyz_.view({-1, 3}); }
  const Tensor& codes() const { return codes_; }
  Tensor probabilities() const {
    return at::one_hot(codes_.flatten() - 1, 7).to(at::kFloat) * 0.93 + 0.01;
  }
  static Tensor codes_of(const Tensor& probabilities) {
    return (probabilities.argmax(1) + 1).view({120, 120});
  }

  Tensor checked() const {
    const Tensor corrected = probabilities();
    correct_ground(xyz(), kClasses, corrected);
    EXPECT_TRUE(near(corrected.sum(1), at::ones({120 * 120})));
    return codes_of(corrected);
  }

 private:
  Tensor xyz_, codes_;
};

TEST(GroundCheck, TurnsTheMiddleOfAWideRoofIntoBuilding) {
  for (const int64_t last : {110, 120}) {  // the edge of the tile cuts the second roof
    PredictedTile tile(0.02F);
    tile.put(10, last, 8, 6);
    const Tensor expected = tile.codes().clone();
    tile.put(30, last == 120 ? 120 : 90, 0, 2);
    tile.put(50, 54, 3, 6);  // a stair head
    EXPECT_TRUE(tile.checked().equal(expected)) << last;
  }
}

TEST(GroundCheck, RemovesSpikesAndPits) {
  PredictedTile tile(0.6F);
  tile.put(20, 26, 12, 2);
  tile.put(60, 62, -9, 2);
  const Tensor codes = tile.checked();
  EXPECT_TRUE(PredictedTile::square(codes, 20, 26).ne(2).all().item<bool>());
  EXPECT_TRUE(PredictedTile::square(codes, 60, 62).eq(7).all().item<bool>());
  EXPECT_EQ(codes.ne(2).sum().item<int64_t>(), 36 + 4);
}

TEST(GroundCheck, LeavesYardsCliffsAndSteepSlopesAlone) {
  PredictedTile yard(0);
  yard.put(20, 60, 10, 6);
  yard.put(34, 44, -10, 2);
  yard.put(80, 84, 0, 6);  // a false building on the ground
  PredictedTile cliff(0.2F);
  cliff.raise_beyond(100, 30);
  PredictedTile mesa(0);
  mesa.put(40, 80, 20, 2);
  for (const PredictedTile& tile : {yard, cliff, mesa, PredictedTile(1.5F)})
    EXPECT_TRUE(tile.checked().equal(tile.codes()));
}

TEST(VegetationHeights, AreMeasuredFromTheGroundOnASlope) {
  PredictedTile tile(0.7F);
  const std::array heights{0.9F, 1.1F, 2.9F, 3.1F};
  for (int64_t i = 0; i < 4; ++i) tile.put(20 * i + 11, 20 * i + 16, heights[i], 4 + i % 2);
  tile.put(100, 105, 2, 6);
  tile.put(110, 113, 0.2F, 3);
  const Tensor probabilities = tile.probabilities();
  split_vegetation(tile.xyz(), PredictedTile::kClasses, {0.3, 1, 3}, probabilities);

  const Tensor expected = tile.codes().clone();
  PredictedTile::square(expected, 110, 113).fill_(2);
  for (int64_t i = 0; const int64_t code : {3, 4, 4, 5}) {
    PredictedTile::square(expected, 20 * i + 11, 20 * i + 16).fill_(code);
    ++i;
  }
  EXPECT_TRUE(PredictedTile::codes_of(probabilities).equal(expected));
  EXPECT_NEAR(probabilities.view({120, 120, 7})[11][11][2].item<float>(), 0.96, 1e-6);
}

TEST(VegetationHeights, GiveAMergedLayerToHighVegetation) {
  PredictedTile tile(0.7F);
  tile.put(11, 16, 0.2F, 5);
  tile.put(31, 36, 0.9F, 4);
  tile.put(51, 56, 1.1F, 5);
  const Tensor classes = at::tensor({2L, 4L, 5L});
  const Tensor probabilities = tile.probabilities().index_select(1, classes - 1);
  const Tensor totals = probabilities.sum(1);
  split_vegetation(tile.xyz(), elements<int64_t>(classes), {0.3, 1, 3}, probabilities);

  const Tensor expected = at::full({120, 120}, 2, at::kLong);
  PredictedTile::square(expected, 31, 36).fill_(5);
  PredictedTile::square(expected, 51, 56).fill_(4);
  EXPECT_TRUE(gather_rows(classes, probabilities.argmax(1)).equal(expected.flatten()));
  EXPECT_TRUE(near(probabilities.sum(1), totals));
}

TEST(TerrainRules, ChangeNothingWithoutGround) {
  PredictedTile tile(0);
  tile.put(0, 120, 0, 5);
  const Tensor probabilities = tile.probabilities();
  correct_ground(tile.xyz(), PredictedTile::kClasses, probabilities);
  split_vegetation(tile.xyz(), PredictedTile::kClasses, {0.3, 1, 3}, probabilities);
  EXPECT_TRUE(probabilities.equal(tile.probabilities()));
}

}  // namespace
}  // namespace pointveil::test
