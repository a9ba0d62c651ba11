#include "pointveil/tasks/semantic_segmentation/segmentation.h"
#include "support/scenes.h"

namespace pointveil::test {
namespace {

/// Checks that every voxel encoder must pass, run under the semantic segmentation task.
class SceneEncoders : public testing::TestWithParam<std::string> {
 protected:
  SceneEncoders()
      : task_(tiny_scene_encoder(GetParam(), 6), {.classes = {2, 6}, .queries = 100},
              {.voxel = 1, .elastic = 0}) {
    task_.initialise(0);
  }

  Batch batch_of(const std::vector<PointCloud>& clouds) const { return prepared(task_, clouds); }

  /// The encoder's features at every point of the clouds, without augmentation.
  Tensor point_features(const std::vector<PointCloud>& clouds) {
    task_.eval();
    std::vector<Sample> samples;
    for (const PointCloud& cloud : clouds) {
      Sample& sample = samples.emplace_back(
          PointCloud{{}, cloud.xyz, {{"features", cloud.fields.at("attributes")}}});
      task_.encoder().prepare(sample, random_);
      sample.add("queries", cloud.xyz);
    }
    const Batch batch(samples);
    return task_.encoder().encode(batch).query(ops::Scenes::in(batch, "queries")).features;
  }

  Tensor gradients(const Batch& batch) {
    Tensor total = at::zeros({});
    for (const auto& entry : task_.losses(batch)) total = total + entry.second.sum;
    Tensors all = torch::autograd::grad({total}, task_.parameters());
    for (Tensor& part : all) part = part.flatten();
    return at::cat(all);
  }

  Random random_{"scenes"};
  Segmentation task_;
};

INSTANTIATE_TEST_SUITE_P(Both, SceneEncoders, testing::Values("unet", "eq"));

TEST_P(SceneEncoders, GiveTheSameFeaturesInAnyBatchAndAfterAShiftByTheLatticePeriod) {
  const PointCloud cloud = random_crop(600, random_);
  const Tensor alone = point_features({cloud});
  EXPECT_EQ(alone.size(1), task_.encoder().query_width());
  EXPECT_TRUE(
      near(point_features({random_crop(1, random_), random_crop(31, random_), cloud}).slice(0, 32),
           alone));
  PointCloud moved = cloud;
  moved.xyz = cloud.xyz + at::tensor({256.F, 512.F, 0.F});
  EXPECT_TRUE(near(point_features({moved}), alone));
}

TEST_P(SceneEncoders, DeclareTheSmallestShiftThatLeavesTheirFeaturesUnchanged) {
  const PointCloud cloud = random_crop(600, random_);
  const auto shifted_by = [&](int64_t voxels) {
    PointCloud shifted = cloud;
    shifted.xyz = cloud.xyz + voxels;
    return point_features({shifted});
  };
  const int64_t stride = task_.encoder().stride();
  EXPECT_TRUE(near(shifted_by(stride), shifted_by(0)));
  EXPECT_FALSE(near(shifted_by(stride / 2), shifted_by(0)));
}

/// Builds the encoder from settings with so many levels, and returns its stride.
template <typename Type, typename Options>
int64_t stride_with_levels(size_t levels) {
  Json values{{"widths", std::vector(levels, 4)}};
  return Type(Settings(values, "encoder").parse<Options>(), 3).stride();
}

// Tiles are shifted by multiples of 256 voxels, so a larger stride would leave seams between them.
TEST(EncoderStride, IsAtMostTheLatticePeriodOfTiles) {
  for (const auto stride : {stride_with_levels<SparseUnet, SparseUnetOptions>,
                            stride_with_levels<EqNet, EqNetOptions>}) {
    EXPECT_EQ(stride(9), 256);
    EXPECT_THAT([&] { stride(10); }, fails_with("encoder.widths must have"));
  }
}

TEST_P(SceneEncoders, QueryEmptySpaceIndependentlyOfOtherQueries) {
  task_.eval();
  const Batch batch = batch_of({random_crop(200, random_)});
  const Encoding encoding = task_.encoder().encode(batch);
  const Tensor positions = normal({20, 3}, random_) * 30;
  const Tensor all = encoding.query(ops::Scenes::one(positions)).features;
  EXPECT_TRUE(
      near(encoding.query(ops::Scenes::one(positions.slice(0, 15))).features, all.slice(0, 15)));
}

TEST_P(SceneEncoders, HaveTheSameGradientsOnEveryBackEnd) {
  const std::vector clouds{random_crop(300, random_), random_crop(90, random_)};
  Tensor expected;
  for_each_back_end([&] {
    const Tensor actual = gradients(batch_of(clouds));
    if (!expected.defined()) expected = actual;
    EXPECT_LT(((actual - expected).norm() / expected.norm()).item<float>(), 1e-3);
  });
}

TEST_P(SceneEncoders, StayFiniteOnOneVoxelAndWithoutLabels) {
  EXPECT_TRUE(all_finite(gradients(batch_of({random_crop(1, random_)}))));
  const PointCloud unlabelled = random_crop(50, random_);
  unlabelled.fields.at("label").fill_(-1);
  EXPECT_EQ(gradients(batch_of({unlabelled})).abs().sum().item<float>(), 0);
}

TEST_P(SceneEncoders, QueryEveryLabelledPointWhenLabelsAreSparse) {
  const PointCloud cloud = random_crop(5000, random_);
  cloud.fields.at("label").fill_(-1).slice(0, 0, 7).fill_(1);
  const Batch batch = batch_of({cloud});
  const Losses losses = task_.losses(batch);
  EXPECT_EQ(losses.contains("auxiliary"), GetParam() == "eq");
  for (const auto& [name, loss] : losses) {
    EXPECT_EQ(loss.count, 7);
    EXPECT_EQ(task_.counts(batch).at(name), 7);
  }
}

TEST(EqNet, HasThePapersParameterCount) {
  const EqNet encoder({}, 6);
  std::map<std::string, int64_t> sizes;
  for (const auto& parameter : encoder.named_parameters()) {
    if (parameter.key().starts_with("levels")) sizes["convolutions"] += parameter->numel();
    if (parameter.key().ends_with("tables")) sizes["tables"] += parameter->numel();
  }
  EXPECT_EQ(sizes["convolutions"], 18'441'536);
  EXPECT_EQ(sizes["tables"], 6'920'640);
  EXPECT_EQ(encoder.parameter_count(), 29'002'560);
  EXPECT_EQ(encoder.query_width(), 576);
  EXPECT_EQ(encoder.aux_widths().size(), 18);
}

}  // namespace
}  // namespace pointveil::test
