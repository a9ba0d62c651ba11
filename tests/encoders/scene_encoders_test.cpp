#include "pointveil/encoders/eq_net.h"
#include "pointveil/encoders/sparse_unet.h"
#include "pointveil/tasks/segmentation/segmentation.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

constexpr int64_t kInputs = 4;

PointCloud scene(int64_t points, Random& random) {
  // On a lattice of eighths, so that a shift is exact.
  const Tensor xyz = (at::rand({points, 3}, random.generator()) * 160).floor() / 8;
  return {.xyz = xyz,
          .fields = {{"features", normal({points, kInputs}, random)},
                     {"label", at::randint(-1, 2, {points}, random.generator(), at::kLong)},
                     {"weight", at::ones({points})}}};
}

/// What every encoder of scenes must do, under the segment task.
class SceneEncoders : public testing::TestWithParam<std::string> {
 protected:
  SceneEncoders() : task_(build(), {.classes = {2, 6}, .queries = 100}, kInputs) {
    task_.initialise(0);
  }

  static std::shared_ptr<Encoder> build() {
    if (GetParam() == "unet")
      return std::make_shared<SparseUnet>(SparseUnetOptions{{8, 12, 16}, 1}, kInputs);
    const QNetOptions q_net{{12, 4, 16, 0, {.range = 8}}, /*neighbours=*/6, /*rounds=*/2};
    return std::make_shared<EqNet>(EqNetOptions{{8, 8, 12, 16}, 1, 0.1, q_net}, kInputs);
  }

  Batch batch_of(const std::vector<PointCloud>& clouds) {
    std::vector<Sample> samples;
    for (const PointCloud& cloud : clouds) {
      Random random("prepare");
      task_.prepare(samples.emplace_back(cloud), random);
    }
    return Batch(samples);
  }

  Tensor answers(const std::vector<PointCloud>& clouds) {
    task_.eval();
    const Batch batch = batch_of(clouds);
    return task_.encoder()
        .encode(batch)
        .query({batch.packed("queries"), batch.offsets("queries")})
        .features;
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

TEST_P(SceneEncoders, AnswerAlikeInAnyBatchAndAtAnyPlaceOnTheLattice) {
  const PointCloud cloud = scene(600, random_);
  const Tensor alone = answers({cloud});
  EXPECT_EQ(alone.size(1), task_.encoder().query_width());
  EXPECT_TRUE(near(answers({scene(1, random_), scene(31, random_), cloud}).slice(0, 32), alone));
  PointCloud moved = cloud;
  moved.xyz = cloud.xyz + at::tensor({256.F, 512.F, 0.F});
  EXPECT_TRUE(near(answers({moved}), alone));
}

TEST_P(SceneEncoders, AnswerQueriesInEmptySpaceAndEachAlone) {
  task_.eval();
  const Batch batch = batch_of({scene(200, random_)});
  const Encoding encoding = task_.encoder().encode(batch);
  const Tensor places = normal({20, 3}, random_) * 30;
  const Tensor all = encoding.query(ops::Scenes::one(places)).features;
  EXPECT_TRUE(
      near(encoding.query(ops::Scenes::one(places.slice(0, 15))).features, all.slice(0, 15)));
}

TEST_P(SceneEncoders, HaveTheSameGradientsOnEveryBackEnd) {
  const std::vector clouds{scene(300, random_), scene(90, random_)};
  Tensor expected;
  for_each_back_end([&] {
    const Tensor actual = gradients(batch_of(clouds));
    if (!expected.defined()) expected = actual;
    EXPECT_LT(((actual - expected).norm() / expected.norm()).item<float>(), 1e-3);
  });
}

TEST_P(SceneEncoders, StayFiniteOnOneVoxelAndWithoutLabels) {
  EXPECT_TRUE(all_finite(gradients(batch_of({scene(1, random_)}))));
  const PointCloud unlabelled = scene(50, random_);
  unlabelled.fields.at("label").fill_(-1);
  EXPECT_EQ(gradients(batch_of({unlabelled})).abs().sum().item<float>(), 0);
}

TEST_P(SceneEncoders, AreAskedAboutEveryOneOfAFewLabels) {
  const PointCloud cloud = scene(5000, random_);
  cloud.fields.at("label").fill_(-1).slice(0, 0, 7).fill_(1);
  const Batch batch = batch_of({cloud});
  const Losses losses = task_.losses(batch);
  EXPECT_EQ(losses.contains("auxiliary"), GetParam() == "eq");
  for (const auto& [name, loss] : losses) {
    EXPECT_EQ(loss.count, 7);
    EXPECT_EQ(task_.counts(batch).at(name), 7);
  }
}

TEST(EqNet, HasThePapersSize) {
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
  EXPECT_EQ(encoder.tap_widths().size(), 18);
}

}  // namespace
}  // namespace pointveil::test
